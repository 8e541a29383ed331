#include "engine/pass.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "core/printable.h"
#include "queries/shared/spec_text.h"
#include "stems/selection.h"

namespace weir {
namespace {

// With fewer readers than this, any index of a derived stream will do.
constexpr size_t kReadersWorthPlanning = 8;

constexpr std::array<RowState, kBatchRows> kAllValues{};

// The queries that a reader's rows are for.
struct Users {
  const Query* one;  // Null if none is known by name.
  uint32_t count;
};

Users UsersOf(const SharedPlan& plan, QuerySlot slot) {
  const SharedPlan::Destination destination = plan.reader(slot).destination;
  const OperatorNode* node = plan.ShapeOf(slot).node;
  if (node == nullptr) return {destination.query, 1};
  const Intake& intake = node->intakes[destination.intake];
  return {intake.latest_query, intake.queries};
}

std::string Describe(Users users, RowState state) {
  const RowErrorText error = Describe(state);
  std::string who = users.one == nullptr ? "a query" : fmt::format("query \"{}\"", users.one->name);
  if (users.count > 1) who += fmt::format(" and {} more", users.count - 1);
  return fmt::format("{}: {} ({})", who, error.message, error.code);
}

}  // namespace

void TaskOutput::Clear() {
  outbox.Clear();
  held.Clear();
  report = {};
  stale.clear();
}

void Pass::RouteInput(const Stream& stream, const Batch& rows, uint32_t first_origin) {
  if (std::vector<uint32_t>& counting = seat_.counting;
      counting.size() < first_origin + rows.size) {
    counting.resize(size_t{2} * (first_origin + rows.size));
    std::iota(counting.begin(), counting.end(), 0);
  }
  Route(stream, {{rows}, std::span(seat_.counting).subspan(first_origin, rows.size)});
}

void Pass::RouteOutput(const OperatorNode& node, const Changes& changes,
                       std::span<const Part> path) {
  RouteOutput(node, {changes, {}, path});
}

void Pass::RouteOutput(const OperatorNode& node, const Flow& flow) {
  const Changes& changes = flow.changes;
  Changes& output = LevelOf(flow).with_members;
  output = changes;
  // NOLINTBEGIN(cppcoreguidelines-pro-type-const-cast): a vector has no read-only form.
  output.rows.columns.insert(output.rows.columns.begin() + node.member_column,
                             Vector(OperatorNode::kMemberType, changes.rows.size,
                                    const_cast<uint32_t*>(changes.owners.data()),
                                    const_cast<RowState*>(kAllValues.data())));
  // NOLINTEND(cppcoreguidelines-pro-type-const-cast)
  Route(node.output, {output, flow.origins, flow.path, flow.level});
}

Seat::Level& Pass::LevelOf(const Flow& flow) {
  while (seat_.levels.size() <= flow.level) seat_.levels.emplace_back();
  return seat_.levels[flow.level];
}

void Pass::Route(const Stream& stream, const Flow& flow) {
  const GroupedFilter& filters = stream.plan.filters();
  if (!stream.is_declared() && filters.size() >= kReadersWorthPlanning) {
    // An index that is planned from a few rows can be far worse than one planned from none.
    if (stream.sample.Offer(flow.changes.rows, filters.size()) &&
        std::ranges::count(output_.stale, &stream) == 0 && filters.NeedsMaintenance())
      output_.stale.push_back(&stream);
  }
  Seat::Level& level = LevelOf(flow);

  const auto on_matches = [&](std::span<const LineageWord> matches,
                              std::vector<RowFailure>& failures) {
    if (!flow.path.empty()) {
      const QuerySlot slot = flow.path.front().slot;
      level.words.clear();
      for (const LineageWord& word : matches) {
        if (word.block == BlockOf(slot) && (word.bits & BitOf(slot)) != 0)
          level.words.push_back({word.row, word.block, BitOf(slot)});
      }
      matches = level.words;

      std::erase_if(failures, [&](const RowFailure& failure) { return failure.slot != slot; });
    }
    const Projection& projection =
        level.projector.Project(stream.plan, flow.changes, matches, failures);
    if (flow.path.size() <= 1) {
      Record(stream, flow, failures);
      Deliver(stream, projection);
    }
    SendToNodes(flow, projection);
    Forward(flow, projection);
  };
  const uint64_t misses = stream.EddyAt(seat_.number).Route(flow.changes.rows, on_matches);
  output_.report.misses += misses;
}

void Pass::SendToNodes(const Flow& flow, const Projection& projection) {
  Arena& arena = LevelOf(flow).arena;
  for (const Projection::ForNode& sent : projection.for_nodes) {
    arena.Reset();
    const bool needs_origins = sent.node->expander || sent.node->station.skips_late_rows;
    Send(*sent.node, flow.Onward(sent.changes, Select(needs_origins ? flow.origins : RowIndexes(),
                                                      sent.rows, arena)));
  }
}

void Pass::Send(const OperatorNode& node, const Flow& flow) {
  if (!node.expander) {
    output_.outbox.Send(node.station, flow.changes, flow.origins);
    return;
  }
  Arena arena;
  const auto route = [&](const Batch& rows, RowIndexes sources) {
    arena.Reset();
    const Changes made = {rows, Select(flow.changes.owners, sources, arena),
                          Select(flow.changes.diffs, sources, arena)};
    RouteOutput(node, {made, Select(flow.origins, sources, arena), flow.path, flow.level});
  };
  node.expander->Expand(flow.changes, seat_.number, route, [&](MemberId member, RowState error) {
    RecordFailure(node, member, error);
  });
  if (node.expander->IsStale()) output_.stale.push_back(&node.output);
}

void Pass::RecordFailure(const OperatorNode& node, MemberId member, RowState error) {
  const Intake& intake = node.intakes[node.joins ? member : node.members[member].intake];
  Tally& errors = output_.report.query_errors;
  errors.count += intake.queries;
  if (examples_wanted_ == 0) return;
  --examples_wanted_;
  AppendPrintable(Describe({intake.latest_query, intake.queries}, error),
                  errors.examples.emplace_back());
}

void Pass::Deliver(const Stream& stream, const Projection& projection) {
  if (projection.matches.empty()) return;
  if (input_ != nullptr) {
    input_->Deliver(projection.results);
  } else {
    output_.held.Add(stream.plan, projection, net_all_);
  }
}

// Each query's rows go on as one batch for each part.
void Pass::Forward(const Flow& flow, const Projection& projection) {
  Seat::Level& level = seat_.levels[flow.level];
  const auto query_of = [&](uint32_t i) { return projection.matches[i].reader.destination.query; };
  const std::vector<ResultBatch::Result>& results = projection.results.results;
  std::vector<uint32_t>& read = level.read_results;
  read.clear();
  for (uint32_t i = 0; i < results.size(); ++i) {
    if (query_of(i)->is_read()) read.push_back(i);
  }
  const auto precedes = [&](uint32_t a, uint32_t b) {
    return query_of(a) != query_of(b) ? results[a].query < results[b].query
                                      : results[a].part < results[b].part;
  };
  if (!std::ranges::is_sorted(read, precedes)) std::ranges::stable_sort(read, precedes);

  for (std::span<const uint32_t> rest = read; !rest.empty();) {
    const auto group_end = std::ranges::upper_bound(rest, rest.front(), precedes);
    const auto group = rest.first(std::min<size_t>(group_end - rest.begin(), kBatchRows));
    rest = rest.subspan(group.size());

    level.arena.Reset();
    const std::span part_rows(level.arena.Allocate<uint32_t>(group.size()), group.size());
    const std::span input_rows(level.arena.Allocate<uint32_t>(group.size()), group.size());
    std::ranges::transform(group, part_rows.begin(), [&](uint32_t i) { return results[i].row; });
    std::ranges::transform(group, input_rows.begin(),
                           [&](uint32_t i) { return projection.matches[i].row; });
    Changes changes = {.rows = Select(projection.results.parts[results[group.front()].part].rows,
                                      part_rows, level.arena),
                       .diffs = Select(flow.changes.diffs, input_rows, level.arena)};
    changes.rows.columns.resize(query_of(group.front())->result->definition.schema.size());
    Own(changes.rows, level.arena);  // The eddy reads past the end of text, as an arena allows.
    Route(*query_of(group.front())->result,
          flow.Onward(changes, Select(flow.origins, input_rows, level.arena)));
  }
}

void Pass::Record(const Stream& stream, const Flow& flow, std::vector<RowFailure>& failures) {
  // A row that fails as it is taken back has failed, and been counted, when it was added. That
  // stands if it has only grown old, or its query is being dropped or replaced.
  std::erase_if(failures, [&](const RowFailure& failure) {
    if (flow.changes.diff(failure.row) > 0) return false;
    if (net_all_ || (stream.node != nullptr && stream.node->kind == KindOf(Expiry{}))) return true;
    const Users users = UsersOf(stream.plan, failure.slot);
    Tally& passing = output_.report.passing_errors;
    passing.count += users.count;
    if (passing.room() > 0)
      AppendPrintable(Describe(users, failure.error), passing.examples.emplace_back());
    return true;
  });
  Tally& errors = output_.report.query_errors;
  for (const RowFailure& failure : failures)
    errors.count += UsersOf(stream.plan, failure.slot).count;

  const size_t shown = std::min(examples_wanted_, failures.size());
  examples_wanted_ -= shown;
  std::ranges::partial_sort(
      failures, failures.begin() + static_cast<ptrdiff_t>(shown), {},
      [](const RowFailure& failure) { return std::pair(failure.row, failure.slot); });
  for (const RowFailure& failure : std::span(failures).first(shown)) {
    const std::string problem = Describe(UsersOf(stream.plan, failure.slot), failure.error);
    if (!flow.origins.empty()) {
      errors.examples.push_back(input_->Example(flow.origins[failure.row], problem));
    } else {
      AppendPrintable(problem, errors.examples.emplace_back());
    }
  }
}

}  // namespace weir
