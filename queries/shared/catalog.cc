#include "queries/shared/catalog.h"

#include <absl/cleanup/cleanup.h>
#include <fmt/core.h>

#include <algorithm>

#include "core/limits.h"
#include "queries/shared/replacement.h"
#include "queries/shared/upstream.h"
#include "queries/shared/wiring.h"
#include "queries/tables/table.h"

namespace weir {

Stream& Catalog::AddStream(StreamDefinition definition) {
  const std::string name = definition.name;
  Stream& stream =
      *(streams_[name] = std::make_unique<Stream>(std::move(definition), graph_.settings()));
  if (stream.definition.is_table) {
    stream.table = std::make_shared<Table>(stream.definition);
    tables_.push_back(&stream);
  }
  ++additions_;
  host_.OnAdded(stream);
  return stream;
}

void Catalog::DropStream(Stream& stream) {
  host_.OnDropping(stream);
  graph_.Forget(stream);
  std::erase(tables_, &stream);
  streams_.erase(streams_.find(stream.definition.name));
}

Stream* Catalog::FindStream(std::string_view name) const {
  const auto found = streams_.find(name);
  return found == streams_.end() ? nullptr : found->second.get();
}

Query& Catalog::SetQuery(std::string name, const SelectPlan& select, Check check) {
  if (Query* replaced = FindQuery(name)) {
    Rewire(*replaced, select, check, true);
    return *replaced;
  }
  auto query = std::make_unique<Query>(std::move(name));
  Rewire(*query, select, check, true);
  return **queries_.insert(std::move(query)).first;
}

void Catalog::Try(const SelectPlan& select, absl::FunctionRef<void(const Query&)> inspect) {
  Query query;
  Rewire(query, select, [](auto) {}, false);
  const absl::Cleanup unwire = [&] { Unwire(query, query.parts); };
  inspect(query);
}

void Catalog::Rewire(Query& query, const SelectPlan& select, Check check, bool takes_effect) {
  ++additions_;
  const std::vector<Epoch> earlier_starts = StartsToKeep(query, select, graph_.epoch());
  const auto find_stream = [this](const StreamDefinition& stream) -> Stream& {
    return stream.is_query ? *FindQuery(stream.name)->result : *FindStream(stream.name);
  };
  const auto newest = [this](const StreamDefinition* stream) { return host_.NewestTime(stream); };
  Wiring wiring(graph_, find_stream, newest, earlier_starts);

  // The new parts until they are accepted, and then the old ones.
  Parts spare = wiring.Wire(query, select);
  ForEachIntake(spare, [&](OperatorNode& node, IntakeId intake) {
    ++node.intakes[intake].queries;
    node.intakes[intake].latest_query = &query;
  });
  const absl::Cleanup unwire = [&] { Unwire(query, spare); };
  CheckReplacement(query, spare, !earlier_starts.empty() && wiring.lacks_earlier_rows());
  check(spare);

  query.parts.swap(spare);
  if (query.result && !query.is_read()) {
    graph_.Forget(*query.result);
    query.result.reset();
  }
  if (takes_effect) RunReplays(spare, wiring.changing_parts());
}

void Catalog::Unwire(const Query& query, const Parts& parts) {
  ForEachIntake(parts, [&](OperatorNode& node, IntakeId id) {
    Intake& intake = node.intakes[id];
    --intake.queries;
    if (intake.latest_query == &query) intake.latest_query = nullptr;
  });
  for (const Part& part : parts) graph_.DropPart(part);
}

void Catalog::RunReplays(std::span<const Part> taken_back, std::span<const Part> given) {
  // Queries that fork and meet again have far more paths than parts, so look before listing them.
  bool has_rows = false;
  for (const std::span<const Part> parts : {taken_back, given}) {
    WalkUpstream(parts, Reach::kThroughQueries, [&](const Part& part, bool /*first*/) {
      const OperatorNode* node = part.stream->node;
      has_rows |= part.stream->table && part.stream->table->was_filled();
      has_rows |= node != nullptr && node->members[part.member].start < graph_.epoch();
    });
  }
  if (!has_rows) return;

  std::vector<Replay> replays;
  Replay onward = {.diff = -1};
  PlanReplays(taken_back, onward, replays);
  onward.diff = 1;
  PlanReplays(given, onward, replays);
  if (!replays.empty()) host_.Run(replays);
}

// Follows each part back through queries and expanders, to the members and tables that have the
// rows.
void Catalog::PlanReplays(std::span<const Part> parts, Replay& onward,
                          std::vector<Replay>& replays) const {
  for (const Part& part : parts) {
    const Stream& stream = *part.stream;
    if (!stream.definition.traits.changes) continue;
    onward.path.insert(onward.path.begin(), part);
    if (stream.query != nullptr) {
      PlanReplays(stream.query->parts, onward, replays);
    } else if (stream.table) {
      if (stream.table->was_filled()) replays.push_back(onward);
    } else if (stream.node->expander) {
      const IntakeId intake = stream.node->members[part.member].intake;
      PlanReplays(stream.node->intakes[intake].parts, onward, replays);
    } else if (stream.node->members[part.member].start < graph_.epoch()) {
      replays.push_back(onward);
    }
    onward.path.erase(onward.path.begin());
  }
}

void Catalog::DropQuery(Query& query) {
  RunReplays(query.parts, {});
  Abandon(query);
  queries_.erase(queries_.find(std::string_view(query.name)));
}

void Catalog::Abandon(Query& query) {
  Unwire(query, query.parts);
  query.parts.clear();
  if (query.result) graph_.Forget(*query.result);
  query.result.reset();
}

Query* Catalog::FindQuery(std::string_view name) const {
  const auto found = queries_.find(name);
  return found == queries_.end() ? nullptr : found->get();
}

Stream& Catalog::ResultOf(Query& query) {
  if (query.result) return *query.result;
  uint32_t depth = 0;
  uint32_t hops = 0;
  for (const Part& part : query.parts) {
    depth = std::max(depth, part.stream->depth);
    hops = std::max(hops, part.stream->hops + 1);
  }
  if (hops > kMaxStages) {
    throw Error(sqlstate::kTooComplex,
                fmt::format("more than {} queries would read one another in a chain", kMaxStages));
  }
  const Shape& shape = query.shape();
  StreamDefinition definition = {.name = query.name, .is_query = true, .traits = shape.traits};
  for (size_t i = 0; i < shape.column_names.size(); ++i)
    definition.schema.push_back({shape.column_names[i], shape.outputs.exprs()[i]->type});
  ForEachSource(query.parts,
                [&](Stream& source) { definition.inferred |= source.definition.inferred; });

  query.result = std::make_unique<Stream>(std::move(definition), graph_.settings());
  query.result->query = &query;
  query.result->depth = depth;
  query.result->hops = hops;
  return *query.result;
}

std::vector<Query*> Catalog::QueriesWhere(absl::FunctionRef<bool(const Query&)> wanted) const {
  std::vector<Query*> found;
  ForEachQuery([&](Query& query) {
    if (wanted(query)) found.push_back(&query);
  });
  std::ranges::sort(found, {}, &Query::name);
  return found;
}

std::vector<Query*> Catalog::QueriesOn(const Stream& stream) const {
  if (stream.plan.filters().size() == 0 && !stream.table) return {};
  return QueriesWhere(
      [&](const Query& query) { return Reads(query.parts, stream, Reach::kOwnPlan); });
}

void Catalog::ForEachStream(absl::FunctionRef<void(Stream&)> visit) const {
  for (const auto& [name, stream] : streams_) visit(*stream);
  graph_.nodes().ForEach([&](const std::unique_ptr<OperatorNode>& node) { visit(node->output); });
  for (const Query* query : QueriesWhere(&Query::is_read)) visit(*query->result);
}

void Catalog::ForEachQuery(absl::FunctionRef<void(Query&)> visit) const {
  for (const auto& query : queries_) visit(*query);
}

std::vector<std::string_view> Catalog::StreamNames() const {
  std::vector<std::string_view> names;
  names.reserve(streams_.size());
  for (const auto& [name, stream] : streams_) names.emplace_back(name);
  return names;
}

std::vector<std::string_view> Catalog::QueryNames() const {
  std::vector<std::string_view> names;
  names.reserve(queries_.size());
  for (const auto& query : queries_) names.emplace_back(query->name);
  return names;
}

}  // namespace weir
