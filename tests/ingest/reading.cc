#include "tests/ingest/reading.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <fstream>
#include <utility>

#include "core/types/codec.h"

namespace weir {
namespace {

class Collector final : public RecordSink {
 public:
  Collector(const Chunk& chunk, Outcome& outcome) : chunk_(chunk), outcome_(outcome) {}

  void OnBatch(Batch& batch, std::span<const RecordId> records) override {
    EXPECT_GT(batch.size, 0);
    EXPECT_EQ(records.size(), batch.size);
    for (uint32_t row = 0; row < batch.size; ++row) {
      std::string& text = outcome_.rows.emplace_back();
      for (const Vector& column : batch.columns) {
        if (&column != batch.columns.data()) text += '|';
        const Datum value = column.GetDatum(row);
        if (value.is_null()) {
          text += '~';
        } else {
          AppendText(value, text);
        }
      }
    }
  }

  void OnReject(RecordId record, std::string_view reason) override {
    const std::string place = chunk_.Locate(record);
    outcome_.rejects.push_back({std::stoi(place.substr(place.rfind(':') + 1)),
                                std::string(chunk_.Bytes(record)), std::string(reason)});
  }

 private:
  const Chunk& chunk_;
  Outcome& outcome_;
};

template <typename Body>
Outcome Catching(Body body) {
  Outcome outcome;
  try {
    body(outcome);
  } catch (const Error& error) {
    outcome.error = std::string(error.what()) + "; " + error.hint();
  }
  return outcome;
}

}  // namespace

ScratchFolder::ScratchFolder() {
  std::string pattern = testing::TempDir() + "weir-XXXXXX";
  path_ = mkdtemp(pattern.data());
}

std::string ScratchFolder::Append(std::string_view name, std::string_view bytes) const {
  std::ofstream(PathOf(name), std::ios::binary | std::ios::app) << bytes;
  return PathOf(name);
}

void PrintTo(const Reject& reject, std::ostream* out) {
  *out << "line " << reject.line << ": " << reject.reason;
}

testing::Matcher<Reject> IsReject(int line, const std::string& part_of_reason) {
  return AllOf(testing::Field(&Reject::line, line),
               Field(&Reject::reason, testing::HasSubstr(part_of_reason)));
}

void Outcome::Drain(Source& source, uint32_t batch_rows) {
  notices.assign(source.notices().begin(), source.notices().end());
  // A poll that only steps over bytes gives nothing, so a file is polled until it ends.
  while (!source.ended()) {
    const std::shared_ptr<const Chunk> chunk = source.Poll(std::chrono::milliseconds(0));
    if (!chunk && !source.extent()) break;
    if (!chunk) continue;
    Collector collector(*chunk, *this);
    chunk->Decode(batch_rows, collector);
    largest_chunk = std::max(largest_chunk, chunk->size_bytes());
  }
  std::ranges::stable_sort(rejects, {}, &Reject::line);
}

Options FileOptions(const std::string& path, const Settings& settings) {
  Options options;
  options.Set({"connector", "file"});
  options.Set({"path", path});
  for (const auto& [key, value] : settings) options.Set({key, value});
  return options;
}

Outcome ReadPath(const std::string& path, const Schema& schema, const Settings& settings) {
  return Catching([&](Outcome& outcome) {
    if (!schema.empty()) return outcome.Drain(*OpenSource(schema, FileOptions(path, settings)));
    const InferredSources inferred = InferSources(std::array{FileOptions(path, settings)});
    for (const Column& column : inferred.schema) {
      if (!outcome.columns.empty()) outcome.columns += ", ";
      outcome.columns += column.name + " " + ToString(column.type);
    }
    outcome.Drain(*inferred.sources.front());
  });
}

Outcome Read(std::string_view bytes, const Schema& schema, const Settings& settings) {
  const ScratchFolder folder;
  return ReadPath(folder.Append("input", bytes), schema, settings);
}

Outcome Trickle(std::string_view bytes, size_t step, const Schema& schema,
                const Settings& settings) {
  return Catching([&](Outcome& outcome) {
    Pipe pipe;
    const std::unique_ptr<Source> source = OpenSource(schema, FileOptions(pipe.path(), settings));
    for (size_t at = 0; at < bytes.size(); at += step) {
      pipe.Write(bytes.substr(at, step));
      outcome.Drain(*source, 2);
    }
    pipe.Close();
    while (!source->ended()) outcome.Drain(*source, 2);
  });
}

Lines RowsOf(std::string_view bytes, const Schema& schema, const Settings& settings) {
  const Outcome outcome = Read(bytes, schema, settings);
  EXPECT_EQ(outcome.error, "") << bytes.substr(0, 200);
  EXPECT_THAT(outcome.rejects, testing::IsEmpty()) << bytes.substr(0, 200);
  return outcome.rows;
}

std::string Repeat(std::string_view text, size_t times) {
  std::string repeated;
  for (size_t i = 0; i < times; ++i) repeated += text;
  return repeated;
}

Pipe::Pipe() { EXPECT_EQ(pipe(ends_), 0); }

Pipe::~Pipe() {
  close(ends_[0]);
  Close();
}

void Pipe::Write(std::string_view bytes) const {
  EXPECT_EQ(write(ends_[1], bytes.data(), bytes.size()), std::ssize(bytes));
}

void Pipe::Close() {
  if (ends_[1] >= 0) close(std::exchange(ends_[1], -1));
}

}  // namespace weir
