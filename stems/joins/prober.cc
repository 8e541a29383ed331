#include "stems/joins/prober.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "core/types/codec.h"
#include "stems/selection.h"

namespace weir {
namespace {

// Many inputs have more junctions than are worth remembering.
constexpr size_t kMostJunctions = 1024;

// Two for each place in a route: for what is sought there, and for what is found.
Arena& ScratchArena(PortSet joined, bool found) {
  thread_local std::deque<Arena> arenas;
  const size_t index = (2 * std::popcount(joined)) + (found ? 1 : 0);
  if (index >= arenas.size()) arenas.resize(index + 1);
  arenas[index].Reset();
  return arenas[index];
}

Combinations Select(const Combinations& from, RowIndexes picked, Arena& arena) {
  Combinations selected = {static_cast<uint32_t>(picked.size()), from.rows};
  for (const RowId*& rows : selected.rows) {
    if (rows != nullptr) rows = Select(RowIndexes(rows, from.size), picked, arena).data();
  }
  return selected;
}

}  // namespace

Prober::Prober(const JoinGraph& graph, const JoinMembers& members, const ProbeSettings& settings,
               const std::deque<JoinStem>& stems)
    : graph_(graph),
      members_(members),
      settings_(settings),
      stems_(stems),
      random_(settings.random_seed.value_or(0) + 1) {}

void Prober::Join(uint32_t port, std::span<const RowId> rows, Output output) {
  arrival_ = port;
  const auto hold = [&](const Combinations& complete) { Hold(complete, output); };
  ForEachBatch(rows, [&](std::span<const RowId> batch) {
    Combinations some = {static_cast<uint32_t>(batch.size())};
    some.rows.resize(graph_.ports());
    some.rows[port] = batch.data();
    // A single probe gives its matches in order.
    Extend(SetOf(port), some, graph_.ports() == 2 ? output : Output(hold));
  });
  Release(output);
  if (held_.capacity() > size_t{2} * kBatchRows * graph_.ports()) held_.shrink_to_fit();
}

Prober::Junction& Prober::JunctionAt(PortSet joined) {
  std::unique_ptr<Junction>& junction = junctions_[{arrival_, joined}];
  if (junction) return *junction;
  std::vector<Hop> hops = graph_.HopsFrom(joined);
  if (const std::vector<uint32_t>& order = settings_.fixed_order; !order.empty()) {
    hops = {std::ranges::min(hops, {},
                             [&](const Hop& hop) { return std::ranges::find(order, hop.port); })};
  }
  junction = std::make_unique<Junction>(hops, ProbePolicy(hops.size()));
  const auto place = static_cast<uint32_t>(std::popcount(joined) - 1);
  for (const Hop& hop : hops) junction->counts.push_back({arrival_, place, hop.port});
  return *junction;
}

void Prober::Extend(PortSet joined, const Combinations& some, Output output) {
  if (joined == graph_.all()) {
    output(some);
    return;
  }
  Junction& junction = JunctionAt(joined);
  for (Combinations rest = some; rest.size > 0;) {
    const ProbePolicy::Choice choice = settings_.random_seed
                                           ? junction.policy.ChooseAtRandom(rest.size, random_)
                                           : junction.policy.Choose(rest.size);
    const uint64_t work_before = work_;
    Follow(joined, junction.hops[choice.way], {choice.rows, rest.rows}, junction.counts[choice.way],
           output);
    junction.policy.Observe(choice, work_ - work_before);
    rest.size -= choice.rows;
    for (const RowId*& rows : rest.rows) {
      if (rows != nullptr) rows += choice.rows;
    }
  }
}

void Prober::Follow(PortSet joined, const Hop& hop, const Combinations& some, ProbeCount& count,
                    Output output) {
  count.probes += some.size;
  work_ += some.size;
  if (stems_[hop.port].size() == 0) return;

  Arena& arena = ScratchArena(joined, false);
  const std::span key(arena.Allocate<Vector>(hop.key.size()), hop.key.size());
  std::ranges::transform(hop.key, key.begin(), [&](JoinColumn from) {
    return stems_[from.port].Gather(from.column, some.Of(from.port), arena);
  });
  const std::span intakes(arena.Allocate<IntakeId>(some.size), some.size);
  std::ranges::transform(some.Of(arrival_), intakes.begin(),
                         [&stem = stems_[arrival_]](RowId row) { return stem.intake(row); });

  const JoinStem::Probes probes = {hop.index, key, intakes,
                                   RangesOf(joined, hop.port, some, intakes, arena)};
  stems_[hop.port].Probe(probes, [&](RowIndexes sources, std::span<const RowId> matches) {
    count.matches += matches.size();
    work_ += matches.size();
    Arena& found_arena = ScratchArena(joined, true);
    Combinations found = Select(some, sources, found_arena);
    found.rows[hop.port] = matches.data();
    KeepEqual(hop, found, found_arena);
    if (found.size > 0) Extend(joined | SetOf(hop.port), found, output);
  });
}

std::span<const TimeRange> Prober::RangesOf(PortSet joined, uint32_t port, const Combinations& some,
                                            std::span<const IntakeId> intakes, Arena& arena) const {
  if (!graph_.layout(port).time) return {};
  const std::span ranges(arena.Allocate<TimeRange>(some.size), some.size);
  std::ranges::fill(ranges, TimeRange());
  for (uint32_t from = 0; from < graph_.ports(); ++from) {
    if ((joined & SetOf(from)) == 0) continue;
    const JoinStem& stem = stems_[from];
    for (uint32_t i = 0; i < some.size; ++i) {
      const TimeRange range =
          members_.GapsOf(intakes[i]).RangeOf(port, from, stem.time(some.rows[from][i]));
      ranges[i] = {std::max(ranges[i].low, range.low), std::min(ranges[i].high, range.high)};
    }
  }
  return ranges;
}

void Prober::KeepEqual(const Hop& hop, Combinations& found, Arena& arena) const {
  for (const auto& [column, other] : hop.checks) {
    const Vector left = stems_[other.port].Gather(other.column, found.Of(other.port), arena);
    const Vector right = stems_[hop.port].Gather(column, found.Of(hop.port), arena);
    auto* kept = arena.Allocate<uint32_t>(found.size);
    size_t count = 0;
    for (uint32_t i = 0; i < found.size; ++i) {
      if (Compare(left.GetDatum(i), right.GetDatum(i)) == 0) kept[count++] = i;
    }
    found = Select(found, {kept, count}, arena);
    if (count == 0) return;
  }
}

// Every route keeps the order of the arriving rows, so only each one's combinations need sorting.
void Prober::Hold(const Combinations& complete, Output output) {
  const size_t ports = graph_.ports();
  for (uint32_t i = 0; i < complete.size; ++i) {
    if (held_.size() >= kBatchRows * ports &&
        held_[held_.size() - ports + arrival_] != complete.rows[arrival_][i])
      Release(output);
    for (const RowId* rows : complete.rows) held_.push_back(rows[i]);
  }
}

void Prober::Release(Output output) {
  if (held_.empty()) return;
  const size_t ports = graph_.ports();
  const auto row_of = [&](size_t held, uint32_t port) { return held_[(held * ports) + port]; };
  const auto precedes = [&](size_t a, size_t b) {
    for (uint32_t port = 0; port < ports; ++port) {
      if (row_of(a, port) != row_of(b, port))
        return stems_[port].rank(row_of(a, port)) < stems_[port].rank(row_of(b, port));
    }
    return false;
  };
  std::vector<size_t> order(held_.size() / ports);
  std::iota(order.begin(), order.end(), 0);
  for (auto begin = order.begin(); begin != order.end();) {
    const auto end = std::find_if(begin, order.end(), [&](size_t held) {
      return row_of(held, arrival_) != row_of(*begin, arrival_);
    });
    std::sort(std::exchange(begin, end), end, precedes);
  }

  ForEachBatch<size_t>(order, [&](std::span<const size_t> batch) {
    Arena& arena = ScratchArena(graph_.all(), false);
    Combinations sorted = {static_cast<uint32_t>(batch.size())};
    for (uint32_t port = 0; port < ports; ++port) {
      auto* rows = arena.Allocate<RowId>(batch.size());
      std::ranges::transform(batch, rows, [&](size_t held) { return row_of(held, port); });
      sorted.rows.push_back(rows);
    }
    output(sorted);
  });
  held_.clear();
}

void Prober::TakeCounts(absl::FunctionRef<void(const ProbeCount&)> take) {
  for (const auto& [place, junction] : junctions_) {
    for (ProbeCount& count : junction->counts) {
      if (count.probes > 0) take(count);
      count.probes = count.matches = 0;
    }
  }
  if (junctions_.size() > kMostJunctions) junctions_.clear();
}

}  // namespace weir
