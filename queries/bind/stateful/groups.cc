#include "queries/bind/stateful/groups.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "queries/bind/rewriting.h"

namespace weir {
namespace {

class Grouper {
 public:
  Grouper(const Rows& rows, const Grouping& grouping, const Windowing* windows)
      : rows_(rows), grouping_(grouping), windows_(windows) {
    for (const uint32_t column : grouping.key_columns) width_ = std::max(width_, column + 1);
    for (const BoundAggregate& call : grouping.aggregates)
      width_ = std::max(width_, call.column + 1);
    for (const Grouping::Mask& mask : grouping.masks) width_ = std::max(width_, mask.column + 1);
  }

  Branch Group(const KeySet& set) {
    rows_.builder().Spend(width_, grouping_.token);
    outputs_.assign(width_, nullptr);
    std::shared_ptr<const Operation> operation = Fuses(set) ? GroupInWindows(set) : GroupAsIs(set);

    uint32_t column = operation->output.size() - grouping_.aggregates.size();
    for (const BoundAggregate& aggregate : grouping_.aggregates) {
      outputs_[aggregate.column] = MakeColumn(column++, aggregate.call.type);
    }
    for (uint32_t key = 0; key < grouping_.keys.size(); ++key) {
      ExprPtr& output = outputs_[grouping_.key_columns[key]];
      if (!output) output = MakeNull(grouping_.keys[key]->type);
    }
    for (const Grouping::Mask& mask : grouping_.masks) {
      int32_t bits = 0;
      for (const uint32_t key : mask.keys) {
        bits = (2 * bits) + (std::ranges::binary_search(set, key) ? 0 : 1);
      }
      outputs_[mask.column] = MakeConstant(Value::Of(bits), TypeId::kInt32);
    }
    return Read(std::move(operation), std::move(outputs_));
  }

 private:
  // Whether one operator can both form the windows and group by them.
  bool Fuses(const KeySet& set) const {
    if (windows_ == nullptr || std::ranges::any_of(grouping_.aggregates, [&](const auto& call) {
          return ReadsBound(call);
        })) {
      return false;
    }
    size_t others = 0;
    for (const uint32_t key : set) {
      const Expr& value = *grouping_.keys[key];
      if (windows_->IsBound(value)) continue;
      const bool fits =
          windows_->window
              ? !windows_->ReadsBound(value)
              : FindSame(windows_->keys, value, rows_.builder(), grouping_.token).has_value();
      if (!fits) return false;
      ++others;
    }
    return others < set.size() && (windows_->window || others == windows_->keys.size());
  }

  bool ReadsBound(const BoundAggregate& call) const {
    const auto reads = [&](const ExprPtr& expr) { return expr && windows_->ReadsBound(*expr); };
    return std::ranges::any_of(call.arguments, reads) || reads(call.filter) ||
           std::ranges::any_of(call.order, reads, &Ordering::value);
  }

  std::shared_ptr<const Operation> GroupInWindows(const KeySet& set) {
    InputColumns intake(rows_, windows_->token);
    uint32_t keys = 0;
    for (const uint32_t key : set) {
      if (windows_->IsBound(*grouping_.keys[key])) continue;
      SetKey(key, intake.AddKey(grouping_.keys[key]));
      ++keys;
    }
    for (const uint32_t key : set) {
      const Expr& value = *grouping_.keys[key];
      if (windows_->IsBound(value)) SetKey(key, keys + (value.index - windows_->start));
    }
    const uint32_t time = intake.Add(windows_->time);
    if (windows_->window) {
      return intake.Finish(WindowGroups{time, *windows_->window, AddAggregates(intake)});
    }
    return intake.Finish(SessionGroups{time, windows_->gap_micros, AddAggregates(intake)});
  }

  // If a key is a bound of windows, each group is complete once the clock is past it.
  std::shared_ptr<const Operation> GroupAsIs(const KeySet& set) {
    if (windows_ != nullptr && !in_windows_) in_windows_ = AddWindows(rows_, *windows_);
    const Rows& rows = in_windows_ ? *in_windows_ : rows_;
    ExprList keys;
    for (const uint32_t key : set) keys.push_back(grouping_.keys[key]);
    const std::optional<uint32_t> bound = FindBound(rows, keys);

    InputColumns intake(rows, grouping_.token);
    for (uint32_t i = 0; i < set.size(); ++i) {
      SetKey(set[i], i == bound ? set.size() - 1 : intake.AddKey(keys[i]));
    }
    if (!bound) return intake.Finish(RunningGroups{AddAggregates(intake)});
    const uint32_t time = intake.Add(keys[*bound]);
    return intake.Finish(WindowGroups{time, Window::Instant(), AddAggregates(intake)});
  }

  void SetKey(uint32_t key, uint32_t output) {
    outputs_[grouping_.key_columns[key]] = MakeColumn(output, grouping_.keys[key]->type);
  }

  std::vector<AggregateCall> AddAggregates(InputColumns& intake) const {
    std::vector<AggregateCall> calls;
    calls.reserve(grouping_.aggregates.size());
    for (const BoundAggregate& aggregate : grouping_.aggregates)
      calls.push_back(intake.Add(aggregate));
    return calls;
  }

  const Rows& rows_;
  const Grouping& grouping_;
  const Windowing* windows_;
  std::optional<Rows> in_windows_;  // Shared by the sets that do not fuse.
  uint32_t width_ = 0;
  std::vector<ExprPtr> outputs_;  // Of the set at hand.
};

}  // namespace

Rows GroupRows(const Rows& rows, const Grouping& grouping, const Windowing* windows) {
  Grouper grouper(rows, grouping, windows);
  Rows::Branches branches;
  for (const KeySet& set : grouping.sets) branches.push_back(grouper.Group(set));
  return {std::move(branches), rows};
}

Grouping GroupingByFirst(uint32_t count, const Rows& rows) {
  Grouping grouping{.token = rows.token(), .sets = KeySets(1)};
  for (uint32_t i = 0; i < count; ++i) {
    grouping.keys.push_back(rows.Column(i));
    grouping.key_columns.push_back(i);
    grouping.sets.front().push_back(i);
  }
  return grouping;
}

Rows DistinctRows(const Rows& rows) {
  return GroupRows(rows, GroupingByFirst(rows.width(), rows), nullptr);
}

}  // namespace weir
