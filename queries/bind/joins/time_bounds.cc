#include "queries/bind/joins/time_bounds.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "core/types/interval.h"
#include "queries/bind/stateful/clocks.h"

namespace weir {
namespace {

// Two of these can be added, and one added to a timestamp, with no overflow.
constexpr int64_t kUnbounded = int64_t{1} << 58;
constexpr int64_t kFewestDaysInMonth = 28;
constexpr int64_t kMostDaysInMonth = 31;

// The time in column `plus`, less that in `minus`, plus from `low` to `high` microseconds.
struct Sum {
  Sum operator-() const { return {minus, plus, -high, -low}; }

  std::optional<uint32_t> plus;
  std::optional<uint32_t> minus;
  __int128 low = 0;
  __int128 high = 0;
};

std::optional<Sum> Add(const std::optional<Sum>& a, const std::optional<Sum>& b, bool subtract) {
  if (!a || !b) return std::nullopt;
  const Sum c = subtract ? -*b : *b;
  if ((a->plus && c.plus) || (a->minus && c.minus)) return std::nullopt;
  return Sum{a->plus ? a->plus : c.plus, a->minus ? a->minus : c.minus, a->low + c.low,
             a->high + c.high};
}

// Months differ in length on the calendar, but not where intervals are compared.
std::optional<Sum> AsSum(const Expr& whole, bool on_calendar) {
  const Expr& expr = WithoutTimeCasts(whole);
  const bool is_interval = expr.type.id == TypeId::kInterval;
  const bool is_timestamp =
      expr.type.id == TypeId::kTimestamp || expr.type.id == TypeId::kTimestampTz;
  if (expr.kind == Expr::Kind::kColumn && (is_timestamp || expr.type.id == TypeId::kDate)) {
    return Sum{.plus = expr.index};
  }
  if (expr.kind == Expr::Kind::kConstant && is_interval && !expr.value.is_null()) {
    const auto length = expr.value.As<Interval>();
    const auto with = [&](int64_t days) {
      return TotalMicros({.micros = length.micros, .days = length.days}) +
             (__int128{length.months} * (on_calendar ? days : kDaysPerIntervalMonth) *
              kMicrosPerDay);
    };
    const auto [low, high] = std::minmax({with(kFewestDaysInMonth), with(kMostDaysInMonth)});
    return Sum{.low = low, .high = high};
  }
  const bool minus = expr.IsCallOf("-");
  if ((!minus && !expr.IsCallOf("+")) || expr.arguments.size() != 2) return std::nullopt;
  if (!is_interval && !is_timestamp) return std::nullopt;
  return Add(AsSum(*expr.arguments[0], on_calendar || is_timestamp),
             AsSum(*expr.arguments[1], on_calendar || is_timestamp), minus);
}

// The left side of a comparison of two times, less its right.
std::optional<Sum> DifferenceIn(const Expr& term) {
  if (term.kind != Expr::Kind::kCall || term.arguments.size() != 2) return std::nullopt;
  const std::optional<Sum> sum =
      Add(AsSum(*term.arguments[0], false), AsSum(*term.arguments[1], false), true);
  return sum && sum->plus && sum->minus ? sum : std::nullopt;
}

// The columns that have clocks are the nodes of a graph, in which an edge says by how much at most
// one is after another. Its shortest paths are the tightest bounds.
class TimeGraph {
 public:
  TimeGraph(std::span<const Side* const> sides, TokenIndex token) : sides_(sides), token_(token) {}

  void AddTerm(const Expr& term) {
    const std::optional<Sum> sum = DifferenceIn(term);
    if (!sum) return;
    const std::string_view op = term.function->doc.name;
    const std::optional<size_t> plus = NodeOf(*sum->plus);
    const std::optional<size_t> minus = NodeOf(*sum->minus);
    if (!plus || !minus) return;
    const int strict = op.ends_with('=') ? 0 : 1;
    if (op == "=" || op == "<=" || op == "<") AddEdge(*minus, *plus, -sum->low - strict);
    if (op == "=" || op == ">=" || op == ">") AddEdge(*plus, *minus, sum->high - strict);
    if (op == "=" && sum->low == 0 && sum->high == 0) EquateOtherBounds(*plus, *minus);
  }

  TimeLinks Solve() {
    if (edges_.empty()) return {};
    FindShortestPaths();
    Nodes best;
    for (size_t node = 0; node < nodes_.size(); ++node) {
      if (Nodes linked = LinkedTo(node); linked.size() > best.size()) best = std::move(linked);
    }
    if (best.size() < 2) return {};
    TimeLinks links;
    for (uint32_t to = 0; to < best.size(); ++to) {
      links.times.push_back(nodes_[best[to]].time);
      for (uint32_t from = 0; from < to; ++from) {
        TimeBound& bound = links.bounds.emplace_back(TimeBound{{.port = from}, {.port = to}});
        if (contradicts_) continue;  // No rows meet the condition, so any bound is true.
        bound.low = -Most(best[to], best[from]);
        bound.high = Most(best[from], best[to]);
      }
    }
    return links;
  }

 private:
  struct Node {
    TimeLinks::Time time;
    ClockPtr clock;
    std::optional<size_t> other_bound;  // Of the same window.
  };
  struct Edge {
    size_t from = 0;
    size_t to = 0;
    int64_t most = 0;
  };
  using Nodes = absl::InlinedVector<size_t, 4>;

  std::optional<size_t> NodeOf(uint32_t column) {
    builder().SpendOnSearch(nodes_.size(), token_);
    for (size_t node = 0; node < nodes_.size(); ++node) {
      if (nodes_[node].time.column == column) return node;
    }
    for (uint32_t side = 0; side < sides_.size(); ++side) {
      if (!sides_[side]->columns.Has(column)) continue;
      ClockPtr clock = sides_[side]->rows.ClockAt(column);
      if (!clock) break;
      const size_t node = nodes_.size();
      nodes_.push_back({{side, column}, std::move(clock)});
      if (nodes_[node].clock->window) AddOtherBound(node);
      return node;
    }
    return std::nullopt;
  }

  void AddOtherBound(size_t node) {
    const ClockPtr clock = nodes_[node].clock;
    const Rows& rows = sides_[nodes_[node].time.side]->rows;
    builder().Spend(rows.width(), token_);
    for (uint32_t column = 0; column < rows.width(); ++column) {
      const ClockPtr found = rows.Has(column) ? rows.ClockAt(column) : nullptr;
      if (!AreOfSameWindows(clock, found) || found->kind == clock->kind) continue;
      const size_t other = *NodeOf(column);
      nodes_[node].other_bound = other;
      if (clock->kind == Clock::Kind::kWindowEnd) {
        AddWindow(other, node, *clock->window);
      } else {
        AddWindow(node, other, *clock->window);
      }
      return;
    }
  }

  void AddWindow(size_t start, size_t end, const Window& window) {
    const bool is_regular =
        window.size().months == 0 && window.longest() == TotalMicros(window.size());
    AddEdge(start, end, window.longest());
    AddEdge(end, start, is_regular ? -window.longest() : 0);
  }

  // Windows of one kind that share a bound share the other, even if they differ in length.
  void EquateOtherBounds(size_t first, size_t second) {
    const Node& a = nodes_[first];
    const Node& b = nodes_[second];
    if (!a.other_bound || !b.other_bound || a.clock->kind != b.clock->kind ||
        a.clock->window != b.clock->window) {
      return;
    }
    AddEdge(*a.other_bound, *b.other_bound, 0);
    AddEdge(*b.other_bound, *a.other_bound, 0);
  }

  void AddEdge(size_t from, size_t to, __int128 most) {
    if (most >= kUnbounded) return;
    edges_.push_back({from, to, static_cast<int64_t>(std::max<__int128>(most, -kUnbounded))});
  }

  // Floyd and Warshall's.
  void FindShortestPaths() {
    const size_t count = nodes_.size();
    builder().SpendOnSearch(count * count * count, token_);
    most_.assign(count * count, kUnbounded);
    for (size_t node = 0; node < count; ++node) Most(node, node) = 0;
    for (const auto& [from, to, most] : edges_) Most(from, to) = std::min(Most(from, to), most);
    for (size_t via = 0; via < count; ++via) {
      for (size_t from = 0; from < count; ++from) {
        for (size_t to = 0; to < count; ++to) {
          if (Most(from, via) == kUnbounded || Most(via, to) == kUnbounded) continue;
          Most(from, to) = std::clamp(Most(from, via) + Most(via, to), -kUnbounded, Most(from, to));
        }
      }
    }
    for (size_t node = 0; node < count; ++node) contradicts_ |= Most(node, node) < 0;
  }

  // One node of each side that has any within bounds of this one. The end of a window is the best,
  // since what follows the join may close on it.
  Nodes LinkedTo(size_t node) {
    Nodes linked;
    for (uint32_t side = 0; side < sides_.size(); ++side) {
      std::optional<size_t> chosen;
      for (size_t other = 0; other < nodes_.size(); ++other) {
        if (nodes_[other].time.side != side || Most(node, other) >= kUnbounded / 2 ||
            Most(other, node) >= kUnbounded / 2) {
          continue;
        }
        if (!chosen || nodes_[other].clock->kind == Clock::Kind::kWindowEnd) chosen = other;
      }
      if (chosen) linked.push_back(*chosen);
    }
    return linked;
  }

  int64_t& Most(size_t from, size_t to) { return most_[(from * nodes_.size()) + to]; }
  Builder& builder() const { return sides_.front()->rows.builder(); }

  std::span<const Side* const> sides_;
  TokenIndex token_;
  absl::InlinedVector<Node, 4> nodes_;
  absl::InlinedVector<Edge, 8> edges_;
  absl::InlinedVector<int64_t, 16> most_;
  bool contradicts_ = false;
};

}  // namespace

TimeLinks LinkInTime(std::span<const Side* const> sides, const ConditionTerms& terms,
                     TokenIndex token) {
  TimeGraph graph(sides, token);
  for (const ConditionTerm& term : terms) graph.AddTerm(*term.expr);
  return graph.Solve();
}

bool FollowsFrom(const TimeLinks& links, const Expr& term) {
  const std::optional<Sum> sum = links.bounds.empty() ? std::nullopt : DifferenceIn(term);
  if (!sum) return false;
  const std::string_view op = term.function->doc.name;
  return std::ranges::any_of(links.bounds, [&](const TimeBound& bound) {
    Sum gap = {links.times[bound.to.port].column, links.times[bound.from.port].column, bound.low,
               bound.high};
    if (gap.plus != sum->plus) gap = -gap;
    if (gap.plus != sum->plus || gap.minus != sum->minus) return false;
    const __int128 least = gap.low + sum->low;
    const __int128 most = gap.high + sum->high;
    return (op == "<" && most < 0) || (op == "<=" && most <= 0) || (op == ">" && least > 0) ||
           (op == ">=" && least >= 0);
  });
}

}  // namespace weir
