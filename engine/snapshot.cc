#include "engine/snapshot.h"

#include <fmt/core.h>
#include <xxhash.h>

#include <cstring>

#include "engine/snapshot_generated.h"
#include "queries/tables/table.h"

namespace weir {
namespace {

using flatbuffers::FlatBufferBuilder;

constexpr uint32_t kVersion = 1;
constexpr const char* kIdentifier = "WEIR";
constexpr size_t kFrameAlignment = 8;

Error Damaged(std::string_view problem) {
  return {sqlstate::kDataCorrupted, fmt::format("the snapshot {}", problem)};
}

size_t PaddingOf(size_t size) { return -size % kFrameAlignment; }

template <typename Root>
void AppendFrame(FlatBufferBuilder& builder, flatbuffers::Offset<Root> root, std::string& out) {
  builder.Finish(root, kIdentifier);
  const size_t size = builder.GetSize();
  ByteWriter(out).Write<uint64_t>(size);
  ByteWriter(out).Write<uint64_t>(XXH3_64bits(builder.GetBufferPointer(), size));
  out.append(reinterpret_cast<const char*>(builder.GetBufferPointer()), size);
  out.append(PaddingOf(size), '\0');
  builder.Clear();
}

template <typename Root>
const Root& ReadFrame(ByteReader& in) {
  const auto size = in.Read<uint64_t>();
  const auto hash = in.Read<uint64_t>();
  const auto* bytes = reinterpret_cast<const uint8_t*>(in.Take(size).data());
  in.Take(PaddingOf(size));
  if (XXH3_64bits(bytes, size) != hash ||
      !flatbuffers::Verifier(bytes, size).VerifyBuffer<Root>(kIdentifier)) {
    throw Damaged("is damaged");
  }
  return *flatbuffers::GetRoot<Root>(bytes);
}

auto SaveBytes(FlatBufferBuilder& builder, std::string_view bytes) {
  // Half of what a FlatBuffer can hold leaves room for the builder to grow.
  if (bytes.size() > FLATBUFFERS_MAX_BUFFER_SIZE / 2)
    throw Error(sqlstate::kLimitExceeded,
                "one shard of one operator has over 1 GB of state to save");
  return builder.CreateVector(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
}

std::string_view View(const flatbuffers::Vector<uint8_t>* bytes) {
  return {reinterpret_cast<const char*>(bytes->data()), bytes->size()};
}

auto SaveReport(FlatBufferBuilder& builder, const Report& report) {
  const auto save = [&](const Tally& tally) {
    return saved::CreateTally(builder, tally.count, builder.CreateVectorOfStrings(tally.examples));
  };
  const std::array tallies = {save(report.rejects), save(report.late), save(report.query_errors),
                              save(report.failed_queries)};
  return saved::CreateReport(builder, report.events, report.results, tallies[0], tallies[1],
                             tallies[2], tallies[3]);
}

Report LoadReport(const saved::Report& report) {
  const auto load = [](const saved::Tally* saved) {
    Tally tally = {saved->count()};
    for (const flatbuffers::String* example : *saved->examples())
      tally.examples.push_back(example->str());
    return tally;
  };
  return {.events = report.events(),
          .results = report.results(),
          .rejects = load(report.rejects()),
          .late = load(report.late()),
          .query_errors = load(report.query_errors()),
          .failed_queries = load(report.failed_queries())};
}

uint64_t HashOf(const Graph& graph) {
  std::string outline;
  ByteWriter out(outline);
  graph.nodes().ForEach([&](const std::unique_ptr<OperatorNode>& node) {
    out.Write(node->station.id);
    out.WriteBytes(node->kind);
    for (const Column& column : node->output.definition.schema) out.Write(column.type);
    node->members.ForEach([&](const Member& member) {
      out.Write(member.intake);
      out.Write(node->station.seeds[member.intake]);
      out.Write(member.start);
      out.WriteBytes(member.description);
    });
  });
  return XXH3_64bits(outline.data(), outline.size());
}

}  // namespace

std::string SaveSnapshot(const Dataflow& flow) {
  const Graph& graph = flow.catalog().graph();
  const auto for_each_stem = [&](const auto& visit) {
    graph.nodes().ForEach([&](const std::unique_ptr<OperatorNode>& node) {
      flow.shards().ForEachStem(node->station, [&](uint32_t shard, const Stem& stem) {
        visit(node->station.id, shard, stem);
      });
    });
  };
  uint64_t stems = 0;
  for_each_stem([&](StationId, uint32_t, const Stem&) { ++stems; });

  FlatBufferBuilder builder;
  std::string snapshot;
  uint64_t pieces = 0;
  for (const Stream* stream : flow.catalog().tables()) {
    stream->table->Save([&](std::string_view piece) {
      const auto name = builder.CreateString(stream->definition.name);
      AppendFrame(builder, saved::CreateRows(builder, name, SaveBytes(builder, piece)), snapshot);
      ++pieces;
    });
  }
  std::string head;
  const auto time = SaveBytes(builder, flow.SaveTime());
  const auto report = SaveReport(builder, flow.report());
  AppendFrame(builder,
              saved::CreateHead(builder, kVersion, graph.epoch(), time, report, stems,
                                HashOf(graph), pieces),
              head);
  snapshot.insert(0, head);
  std::string state;
  for_each_stem([&](StationId station, uint32_t shard, const Stem& stem) {
    state.clear();
    ByteWriter out(state);
    stem.Save(out);
    AppendFrame(builder, saved::CreateStem(builder, station, shard, SaveBytes(builder, state)),
                snapshot);
  });
  return snapshot;
}

void LoadSnapshot(std::string_view snapshot, Dataflow& flow) {
  Graph& graph = flow.catalog().graph();
  ByteReader in(snapshot);
  const auto& head = ReadFrame<saved::Head>(in);
  if (head.version() != kVersion) {
    throw Error(sqlstate::kNotSupported,
                fmt::format("the snapshot has format {}, and this version of Weir reads format {}",
                            head.version(), kVersion));
  }
  if (head.graph_hash() != HashOf(graph)) throw Damaged("is of other queries than the catalog has");

  graph.SkipTo(head.epoch());
  flow.LoadTime(View(head.time()));
  flow.LoadReport(LoadReport(*head.report()));
  graph.nodes().ForEach(
      [&](const std::unique_ptr<OperatorNode>& node) { flow.shards().Drop(node->station); });
  for (uint64_t i = 0; i < head.table_pieces(); ++i) {
    const auto& piece = ReadFrame<saved::Rows>(in);
    const Stream* stream = flow.catalog().FindStream(piece.name()->str());
    if (stream == nullptr || !stream->table) throw Damaged("has a table that the catalog lacks");
    stream->table->Load(View(piece.rows()));
  }
  for (uint64_t i = 0; i < head.stems(); ++i) {
    const auto& stem = ReadFrame<saved::Stem>(in);
    if (!graph.nodes().contains(stem.station()) || stem.shard() >= kShards)
      throw Damaged("is damaged");
    const Station& station = graph.nodes()[stem.station()]->station;
    ByteReader state(View(stem.state()));
    flow.shards().at(station.stage, stem.shard()).Load(station, state);
  }
  flow.Settle();
}

}  // namespace weir
