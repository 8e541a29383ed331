#include "queries/bind/joins/stateful_joins.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "core/expressions/rewrite.h"
#include "queries/bind/joins/deferred_errors.h"
#include "queries/bind/joins/equalities.h"
#include "queries/bind/joins/nulls.h"
#include "queries/bind/joins/time_bounds.h"
#include "queries/bind/rewriting.h"
#include "queries/bind/stateful/operations.h"

namespace weir {
namespace {

// The side that has all the columns of `value`, if it reads any.
std::optional<uint32_t> OwnerOf(const Expr& value, std::span<Side* const> sides) {
  const ColumnSet read = ColumnSet::ReadBy(value);
  for (uint32_t i = 0; i < sides.size() && !read.empty(); ++i) {
    if (sides[i]->columns.Covers(read)) return i;
  }
  return std::nullopt;
}

// Gathers the inputs of a join, one port after another.
class Ports {
 public:
  // Ends a port, whose keys and time `intake` has already.
  void Add(const Side& side, const ColumnSet& wanted, InputColumns& intake) {
    side.Carry(wanted, intake, width_, outputs_);
    const OperatorInput& input = inputs_.emplace_back(intake.Describe());
    width_ += input.types.size();
    for (Branch& branch : intake.TakeBranches()) {
      branch.port = inputs_.size() - 1;
      branches_.push_back(std::move(branch));
    }
  }

  // Where the columns of the SELECT are among those of all inputs so far.
  std::vector<ExprPtr>& outputs() { return outputs_; }

  template <typename Spec>
  std::shared_ptr<const Operation> Finish(Spec spec, Builder& builder, TokenIndex token) {
    const uint32_t keys = inputs_.front().keys;
    spec.inputs = std::move(inputs_);
    return MakeOperation(std::move(branches_), keys, std::move(spec), builder, token);
  }

 private:
  std::vector<Branch> branches_;
  std::vector<OperatorInput> inputs_;
  std::vector<ExprPtr> outputs_;
  uint32_t width_ = 0;
};

// Gives the bounds their columns in one port.
void AddTime(TimeLinks& links, uint32_t port, const Side& side, InputColumns& intake) {
  if (links.times.empty()) return;
  const uint32_t column = intake.Add(DateToTimestamp(side.rows.Column(links.times[port].column)));
  for (TimeBound& bound : links.bounds) {
    if (bound.from.port == port) bound.from.column = column;
    if (bound.to.port == port) bound.to.column = column;
  }
}

// Values that are all equal.
using Class = ExprList;
using Classes = absl::InlinedVector<Class, 2>;

void Equate(const Equality& pair, Classes& classes, Builder& builder, TokenIndex token) {
  std::array<size_t, 2> places{};
  for (const size_t end : {0, 1}) {
    builder.SpendOnSearch(classes.size(), token);
    const auto has = [&](const Class& one) {
      return FindSame(one, *pair[end], builder, token).has_value();
    };
    places[end] = std::ranges::find_if(classes, has) - classes.begin();
    if (places[end] == classes.size()) classes.push_back({pair[end]});
  }
  const auto [kept, merged] = std::minmax(places[0], places[1]);
  if (kept == merged) return;
  std::ranges::move(classes[merged], std::back_inserter(classes[kept]));
  classes.erase(classes.begin() + merged);
}

// The classes of the equalities between any two sides. Takes those among the `joined` ones.
Classes TakeClasses(ConditionTerms& terms, std::span<Side* const> sides, const ColumnSet& joined,
                    TokenIndex token) {
  Builder& builder = sides.front()->rows.builder();
  Classes classes;
  std::erase_if(terms, [&](const ConditionTerm& term) {
    const std::optional<Equality> pair = AsEquality(*term.expr, builder, token);
    if (!pair || !OwnerOf(*(*pair)[0], sides) || !OwnerOf(*(*pair)[1], sides)) return false;
    Equate(*pair, classes, builder, token);
    return joined.Covers(term.columns);
  });
  return classes;
}

// The values of a class in the inputs of a join, at most one for each.
struct Spread {
  ExprList values;
  absl::InlinedVector<uint32_t, 3> ports;
};

// An input that has several values of the class compares those itself.
Spread SpreadOver(const Class& values, std::span<Side* const> sides, TokenIndex token) {
  Spread spread;
  for (const ExprPtr& value : values) {
    const std::optional<uint32_t> port = OwnerOf(*value, sides);
    if (!port) continue;
    const auto earlier = std::ranges::find(spread.ports, *port);
    if (earlier == spread.ports.end()) {
      spread.values.push_back(value);
      spread.ports.push_back(*port);
    } else {
      Rows& rows = sides[*port]->rows;
      const ExprPtr& first = spread.values[earlier - spread.ports.begin()];
      rows.Filter(
          rows.builder().Call("=", Operand::Of(first, token), Operand::Of(value, token), token));
    }
  }
  if (spread.values.size() > 1) MakeAlike(spread.values);
  return spread;
}

const ExprPtr* ValueIn(const Spread& spread, uint32_t port) {
  const auto found = std::ranges::find(spread.ports, port);
  return found == spread.ports.end() ? nullptr : &spread.values[found - spread.ports.begin()];
}

bool TestsForNull(const ExprPtr& term) {
  return term->IsCallOf("is null") ||
         (term->kind == Expr::Kind::kOr && std::ranges::all_of(term->arguments, TestsForNull));
}

// The keys of an outer join: their values on the left, and on the right.
std::array<ExprList, 2> TakeKeys(ConditionTerms& terms, std::span<Side* const> sides,
                                 TokenIndex token) {
  std::array<ExprList, 2> keys;
  std::erase_if(terms, [&](const ConditionTerm& term) {
    std::optional<Equality> pair = AsEquality(*term.expr, sides[0]->rows.builder(), token);
    if (!pair) return false;
    const std::optional<uint32_t> first = OwnerOf(*(*pair)[0], sides);
    const std::optional<uint32_t> second = OwnerOf(*(*pair)[1], sides);
    if (!first || !second || first == second) return false;
    MakeAlike(*pair);
    keys[*first].push_back(pair->front());
    keys[*second].push_back(pair->back());
    return true;
  });
  // NOT IN asks this of each row of the left. As a key, it spares nearly all of them any probe.
  std::erase_if(terms, [&](const ConditionTerm& term) {
    if (!TestsForNull(term.expr) || OwnerOf(*term.expr, sides) != 0) return false;
    keys[0].push_back(term.expr);
    keys[1].push_back(MakeBool(true));
    return true;
  });
  return keys;
}

// A row that the side's own terms leave with no match must not be lost to an error in its key.
void GuardKeys(ExprList& keys, const Side& side, ConditionTerms terms) {
  const ExprPtr may_match = AllOf(TakeTerms(terms, side.columns));
  for (ExprPtr& key : keys) {
    if (!CannotFail(*key)) key = OnlyIf(may_match, key);
  }
}

}  // namespace

JoinedSides JoinInner(std::span<Side* const> sides, ConditionTerms& terms, const ColumnSet& wanted,
                      TokenIndex token) {
  for (Side* side : sides) side->Settle();
  TimeLinks links = LinkInTime(sides, terms, token);
  absl::InlinedVector<Side*, 2> inputs;
  for (const TimeLinks::Time& time : links.times) inputs.push_back(sides[time.side]);
  if (inputs.empty()) inputs.assign(sides.begin(), sides.end());
  ColumnSet joined;
  for (const Side* side : inputs) joined.Add(side->columns);

  absl::InlinedVector<Spread, 2> keys;
  std::vector<Spread> others;
  for (const Class& values : TakeClasses(terms, sides, joined, token)) {
    Spread spread = SpreadOver(values, inputs, token);
    if (spread.ports.size() == inputs.size()) {
      keys.push_back(std::move(spread));
    } else if (spread.ports.size() > 1) {
      others.push_back(std::move(spread));
    }
  }

  terms.erase(
      std::remove_if(terms.begin(), terms.end(),
                     [&](const ConditionTerm& term) { return FollowsFrom(links, *term.expr); }),
      terms.end());
  const ColumnSet carried = wanted | ColumnsOf(terms);
  InnerJoin spec;
  spec.equalities.resize(others.size());
  Ports ports;
  for (uint32_t port = 0; port < inputs.size(); ++port) {
    InputColumns intake(inputs[port]->rows, token);
    for (const Spread& key : keys) intake.AppendKey(*ValueIn(key, port));
    AddTime(links, port, *inputs[port], intake);
    for (size_t i = 0; i < others.size(); ++i) {
      const ExprPtr* value = ValueIn(others[i], port);
      if (value != nullptr) spec.equalities[i].push_back({port, intake.Add(*value)});
    }
    ports.Add(*inputs[port], carried, intake);
  }
  spec.bounds = std::move(links.bounds);
  const Rows& like = inputs.front()->rows;
  auto operation = ports.Finish(std::move(spec), like.builder(), token);
  return {like.Reading(std::move(operation), std::move(ports.outputs())), std::move(inputs)};
}

void JoinOuter(Side& left, Side right, JoinRequest request) {
  auto& [kind, terms, mark, wanted, token, of_expression] = request;
  Builder& builder = left.rows.builder();
  const std::array sides = {&left, &right};
  for (Side* side : sides) side->Settle();
  TimeLinks links = LinkInTime(sides, terms, token);
  std::array<ExprList, 2> keys = TakeKeys(terms, sides, token);
  for (const uint32_t port : {0, 1}) GuardKeys(keys[port], *sides[port], terms);
  const bool answers = kind == JoinKind::kMark || kind == JoinKind::kLeft;
  ExprPtr failure = of_expression && answers ? DeferErrors(keys[0]) : nullptr;

  const ColumnSet carried = wanted | ColumnsOf(terms);
  Ports ports;
  std::vector<ExprPtr> outputs;
  for (const uint32_t port : {0, 1}) {
    InputColumns intake(sides[port]->rows, token);
    for (const ExprPtr& key : keys[port]) intake.AppendKey(key);
    if (port == 0 && failure) failure = MakeColumn(intake.Add(failure), failure->type);
    AddTime(links, port, *sides[port], intake);
    ports.Add(*sides[port], carried, intake);
    if (port == 0 || ShowsRight(kind)) outputs = ports.outputs();
  }
  OuterJoin spec{
      .kind = kind,
      .condition = Substitute(AllOf(terms), Expr::Kind::kColumn, ports.outputs(), builder, token)};
  if (!links.bounds.empty()) spec.bound = links.bounds.front();
  auto operation = ports.Finish(std::move(spec), builder, token);
  if (kind == JoinKind::kMark) {
    SetOutput(outputs, mark, MakeColumn(operation->output.size() - 1, TypeId::kBool));
  }
  for (uint32_t column = 0; failure && column < outputs.size(); ++column) {
    ExprPtr& output = outputs[column];
    if (output && !left.columns.Has(column)) output = UnlessFailed(failure, output);
  }
  left.rows = left.rows.Reading(std::move(operation), std::move(outputs));
}

}  // namespace weir
