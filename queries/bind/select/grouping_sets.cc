#include "queries/bind/select/grouping_sets.h"

#include <fmt/core.h>

#include <algorithm>
#include <iterator>
#include <utility>

#include "core/limits.h"
#include "queries/bind/rewriting.h"
#include "queries/bind/streams.h"

namespace weir {
namespace {

using Item = syntax::GroupItem;

// Expands ROLLUP, CUBE and GROUPING SETS.
class SetBinder {
 public:
  SetBinder(TargetList& targets, Builder& builder, ExprList& keys)
      : targets_(targets), builder_(builder), keys_(keys) {}

  KeySets Bind(const Item& item) {
    switch (item.kind) {
      case Item::Kind::kValue:
        return {{BindKey(item)}};
      case Item::Kind::kList:
        return BindList(item);
      case Item::Kind::kRollup:
        return BindRollup(item);
      case Item::Kind::kCube:
        return BindCube(item);
      case Item::Kind::kSets:
        break;
    }
    KeySets sets;
    for (const Item& part : item.items) {
      std::ranges::move(Bind(part), std::back_inserter(sets));
      CheckCount(sets.size(), item);
    }
    return sets;
  }

 private:
  uint32_t BindKey(const Item& item) {
    ExprPtr key = targets_.BindGroupKey(*item.value);
    if (const auto same = FindSame(keys_, *key, builder_, item.token)) return *same;
    if (keys_.size() == kMaxColumns) throw TooManyColumns().At(builder_.tokens().place(item.token));
    keys_.push_back(std::move(key));
    return keys_.size() - 1;
  }

  KeySets BindList(const Item& list) {
    KeySets sets(1);
    for (const Item& part : list.items) sets = Product(sets, Bind(part), part);
    return sets;
  }

  KeySets BindRollup(const Item& rollup) {
    CheckCount(rollup.items.size() + 1, rollup);
    KeySets sets(1);
    for (const Item& part : rollup.items) sets.push_back(Join(sets.back(), Bind(part)[0], part));
    std::ranges::reverse(sets);
    return sets;
  }

  KeySets BindCube(const Item& cube) {
    KeySets sets(1);
    for (const Item& part : cube.items) sets = Product(sets, {Bind(part)[0], {}}, cube);
    return sets;
  }

  KeySets Product(const KeySets& left, const KeySets& right, const Item& item) {
    CheckCount(left.size() * right.size(), item);
    KeySets sets;
    for (const KeySet& a : left) {
      for (const KeySet& b : right) sets.push_back(Join(a, b, item));
    }
    return sets;
  }

  KeySet Join(const KeySet& a, const KeySet& b, const Item& item) {
    builder_.Spend(1 + a.size() + b.size(), item.token);
    KeySet both;
    std::ranges::set_union(a, b, std::back_inserter(both));
    return both;
  }

  void CheckCount(size_t sets, const Item& item) const {
    if (sets <= kMaxGroupingSets) return;
    throw Error(sqlstate::kTooComplex, fmt::format("more than {} grouping sets", kMaxGroupingSets))
        .At(builder_.tokens().place(item.token))
        .Hint("each item of CUBE doubles them; list those that you need with GROUPING SETS");
  }

  TargetList& targets_;
  Builder& builder_;
  ExprList& keys_;
};

}  // namespace

Grouping BindGroupBy(const syntax::SimpleSelect& select, TargetList& targets, Builder& builder) {
  if (!select.group_by) return {.token = select.token, .sets = KeySets(1)};
  Grouping grouping{.token = select.token};
  KeySets& sets = grouping.sets;
  sets = SetBinder(targets, builder, grouping.keys).Bind(*select.group_by);
  if (select.distinct_sets) {
    std::ranges::sort(sets);
    sets.erase(std::ranges::unique(sets).begin(), sets.end());
  }
  return grouping;
}

void AddImpliedBound(const Windowing& windows, Grouping& grouping) {
  ExprList& keys = grouping.keys;
  const auto is_bound = [&](const ExprPtr& key) { return windows.IsBound(*key); };
  if (!windows.window || std::ranges::count_if(keys, is_bound) != 1) return;
  const uint32_t bound = std::ranges::find_if(keys, is_bound) - keys.begin();
  for (KeySet& set : grouping.sets) {
    if (std::ranges::binary_search(set, bound)) set.push_back(keys.size());
  }
  const uint32_t other = keys[bound]->index == windows.start ? windows.end() : windows.start;
  keys.push_back(MakeColumn(other, windows.bound_type()));
}

void AddToEverySet(const ExprPtr& key, Grouping& grouping, Builder& builder) {
  const uint32_t place =
      FindSame(grouping.keys, *key, builder, grouping.token).value_or(grouping.keys.size());
  if (place == grouping.keys.size()) grouping.keys.push_back(key);
  for (KeySet& set : grouping.sets) {
    if (!std::ranges::binary_search(set, place))
      set.insert(std::ranges::lower_bound(set, place), place);
  }
}

Regrouper::Regrouper(Grouping& grouping, Calls& calls, const Scope& scope, Builder& builder)
    : grouping_(grouping), calls_(calls), scope_(scope), builder_(builder) {
  for (const ExprPtr& key : grouping.keys) {
    grouping.key_columns.push_back(key->kind == Expr::Kind::kColumn ? key->index
                                                                    : calls.NewColumn());
  }
  for (const Calls::GroupingCall& call : calls.groupings()) {
    Grouping::Mask& mask = grouping.masks.emplace_back(Grouping::Mask{call.column});
    for (const Operand& argument : call.arguments) {
      const auto key = FindSame(grouping.keys, *builder.Settle(argument), builder, argument.token);
      if (!key) {
        throw Error(sqlstate::kGrouping, "arguments to GROUPING must be grouping expressions")
            .At(builder.tokens().place(argument.token))
            .Hint("write it just as GROUP BY does");
      }
      mask.keys.push_back(*key);
    }
  }
}

void Regrouper::Regroup(ExprPtr& expr, TokenIndex token) {
  const auto replace = [&](const ExprPtr& part) -> ExprPtr {
    const bool is_column = part->kind == Expr::Kind::kColumn;
    if (!part->reads_row || (is_column && part->index >= scope_.width())) return part;
    ExprPtr key = AsKey(part, token);
    if (!key && is_column) throw NotGrouped(*part, token);
    return key;
  };
  expr = Rewrite(expr, replace, builder_, token);
}

void Regrouper::RegroupTarget(ExprPtr& expr, TokenIndex token) {
  if (expr->reads_row) {
    Regroup(expr, token);
  } else if (ExprPtr key = AsKey(expr, token)) {
    expr = std::move(key);
  }
}

ExprPtr Regrouper::AsKey(const ExprPtr& expr, TokenIndex token) {
  const std::optional<uint32_t> key = FindSame(grouping_.keys, *expr, builder_, token);
  if (!key) return nullptr;
  if (expr->kind == Expr::Kind::kColumn) return expr;
  return MakeColumn(grouping_.key_columns[*key], expr->type);
}

Error Regrouper::NotGrouped(const Expr& column, TokenIndex token) const {
  const std::string name = scope_.NameOfNumber(column.index);
  return Error(sqlstate::kGrouping,
               fmt::format("column \"{}\" must appear in the GROUP BY clause or be used in an "
                           "aggregate function",
                           name))
      .At(builder_.tokens().place(calls_.TokenOf(column).value_or(token)))
      .Hint(fmt::format("add it to GROUP BY, or choose one of its values, as in max({})", name));
}

}  // namespace weir
