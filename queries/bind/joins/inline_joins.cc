#include "queries/bind/joins/inline_joins.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "queries/bind/joins/deferred_errors.h"
#include "queries/bind/joins/nulls.h"
#include "queries/bind/joins/outer_columns.h"
#include "queries/bind/rewriting.h"
#include "queries/bind/stateful/operations.h"

namespace weir {
namespace {

using enum Expr::Kind;

// Puts the left in place of each row with no input that the right begins with.
class Crossing {
 public:
  // The outputs of `left` are the columns `carried`.
  Crossing(std::vector<Branch> left, std::span<const uint32_t> carried, uint32_t depth,
           Builder& builder, TokenIndex token)
      : left_(std::move(left)),
        carried_(carried),
        depth_(depth),
        builder_(builder),
        token_(token) {}

  // The outputs are those of the left, and then those of the right.
  std::vector<Branch> With(std::span<const Branch> right) const {
    std::vector<Branch> crossed;
    for (const Branch& branch : right) {
      if (branch.operation) {
        crossed.push_back(Extend(Unnested(*branch.operation), branch));
      } else {
        for (const Branch& base : left_) crossed.push_back(Extend(base, branch));
      }
    }
    CheckExtent(ExtentOf(crossed), builder_.tokens().place(token_));
    return crossed;
  }

 private:
  // The left's columns of an Unnest like this one, with those columns before its own.
  Branch Unnested(const Operation& operation) const {
    std::vector<ExprPtr> columns;
    for (const ExprPtr& output : left_.front().outputs) {
      columns.push_back(MakeColumn(columns.size(), output->type));
    }
    Unnest spec = std::get<Unnest>(operation.spec);
    for (uint32_t& array : spec.arrays) array += columns.size();
    if (spec.condition) spec.condition = After(columns, spec.condition);
    return Read(MakeOperation(With(operation.branches), 0, std::move(spec), builder_, token_),
                std::move(columns));
  }

  Branch Extend(const Branch& base, const Branch& right) const {
    Branch branch = base;
    builder_.Spend(base.outputs.size() + base.filter->arguments.size(), token_);
    branch.filter = Connect(kAnd, {base.filter, After(base.outputs, right.filter)});
    for (const ExprPtr& output : right.outputs)
      branch.outputs.push_back(After(base.outputs, output));
    return branch;
  }

  // An expression of the right, where the carried columns have these values.
  ExprPtr After(std::span<const ExprPtr> left, const ExprPtr& expr) const {
    return Relocate(
        expr, [&](uint32_t column, Type type) { return MakeColumn(left.size() + column, type); },
        depth_,
        [&](uint32_t column, Type /*type*/) {
          return left[std::ranges::lower_bound(carried_, column) - carried_.begin()];
        },
        builder_, token_);
  }

  std::vector<Branch> left_;
  std::span<const uint32_t> carried_;
  uint32_t depth_;
  Builder& builder_;
  TokenIndex token_;
};

// Decides which rows of the left have a match.
class Matching {
 public:
  Matching(Side& left, const Side& right, const JoinRequest& request, uint32_t depth)
      : left_(left),
        right_(right),
        request_(request),
        depth_(depth),
        builder_(left.rows.builder()) {
    left.SettleFor(ColumnsOf(request.terms) | right.lateral);
  }

  // With rows that have no input, whose values are thus expressions of the left.
  void WithList() {
    std::vector<ExprPtr> columns;
    for (const uint32_t column : left_.Carried(left_.columns)) {
      SetOutput(columns, column, left_.rows.Column(column));
    }
    std::vector<Match> matches;
    ExprList conditions;
    for (const Branch& row : right_.rows.branches()) {
      conditions.push_back(matches.emplace_back(MatchOf(row, {}, columns)).condition);
    }
    const ExprPtr any = Connect(kOr, std::move(conditions));
    if (request_.kind != JoinKind::kLeft || matches.size() == 1) {
      Finish(left_.rows, std::move(columns), any, matches.front());
      return;
    }
    Match& none = matches.emplace_back(MakeNot(Holds(any)), matches.front().values);
    for (const uint32_t column : right_.Carried(right_.columns)) {
      none.values[column] = MakeNull(none.values[column]->type);
    }
    std::vector<Branch> branches;
    for (Match& match : matches) {
      Rows rows = left_.rows;
      rows.Filter(match.condition);
      std::ranges::move(rows.Project(std::move(match.values)), std::back_inserter(branches));
    }
    left_.rows = Rows(std::move(branches), builder_, request_.token);
  }

  // With the elements of arrays, which an Unnest tests itself.
  void WithElements(const Branch& elements) {
    const Operation& source = *elements.operation;
    InputColumns intake(left_.rows, request_.token);
    std::vector<ExprPtr> columns;
    left_.Carry(request_.wanted | ColumnsOf(request_.terms) | right_.lateral, intake, 0, columns);
    std::vector<ExprPtr> unnested = source.branches.front().outputs;
    for (ExprPtr& input : unnested) input = MoveOut(input, 0, depth_, builder_, request_.token);
    ExprPtr failure = request_.kind == JoinKind::kMark ? DeferErrors(unnested) : nullptr;
    if (failure) failure = MakeColumn(intake.Add(failure), failure->type);
    for (ExprPtr& input : unnested) input = MakeColumn(intake.Add(input), input->type);
    Unnest spec = std::get<Unnest>(source.spec);
    for (uint32_t& array : spec.arrays) array = unnested[array]->index;
    for (uint32_t next = intake.size(); unnested.size() < source.output.size(); ++next) {
      unnested.push_back(MakeColumn(next, source.output[unnested.size()].type));
    }

    const Match match = MatchOf(elements, unnested, columns);
    spec.keeps_empty = request_.kind != JoinKind::kSemi;
    spec.only_first = request_.kind != JoinKind::kLeft;
    if (!IsTrue(*match.condition)) spec.condition = match.condition;
    const auto operation = intake.Finish(std::move(spec));
    std::vector<ExprPtr> all;
    for (const Column& column : operation->output)
      all.push_back(MakeColumn(all.size(), column.type));
    ExprPtr found = MakeNot(MakeIsNull(all.back()));
    if (failure) found = UnlessFailed(failure, found);
    Finish(left_.rows.Reading(operation, std::move(all)), std::move(columns), found, match);
  }

 private:
  struct Match {
    ExprPtr condition;
    std::vector<ExprPtr> values;  // Of the columns of both sides.
  };

  // `input` are the values of what the branch reads, and `columns` those of the left.
  Match MatchOf(const Branch& branch, std::span<const ExprPtr> input,
                const std::vector<ExprPtr>& columns) const {
    const auto relocate = [&](const ExprPtr& expr) {
      return Relocate(
          expr, [&](uint32_t column, Type /*type*/) { return input[column]; }, depth_,
          [&](uint32_t column, Type /*type*/) { return columns[column]; }, builder_,
          request_.token);
    };
    builder_.Spend(columns.size(), request_.token);
    Match match{.values = columns};
    for (const uint32_t column : right_.Carried(right_.columns)) {
      SetOutput(match.values, column, relocate(branch.outputs[column]));
    }
    match.condition = Connect(
        kAnd, {relocate(branch.filter),
               Substitute(AllOf(request_.terms), kColumn, match.values, builder_, request_.token)});
    return match;
  }

  // The other arguments are in terms of `rows`, which has one row for each of the result.
  void Finish(Rows rows, std::vector<ExprPtr> columns, const ExprPtr& found, const Match& match) {
    if (request_.kind == JoinKind::kSemi) rows.Filter(found);
    if (request_.kind == JoinKind::kAnti) rows.Filter(MakeNot(Holds(found)));
    if (request_.kind == JoinKind::kMark)
      SetOutput(columns, request_.mark, IsDeferred(*found) ? found : Holds(found));
    if (request_.kind == JoinKind::kLeft) {
      for (const uint32_t column : right_.Carried(request_.wanted)) {
        SetOutput(columns, column, OnlyIf(found, match.values[column]));
      }
    }
    left_.rows = Rows(rows.Project(std::move(columns)), builder_, request_.token);
  }

  Side& left_;
  const Side& right_;
  const JoinRequest& request_;
  uint32_t depth_;
  Builder& builder_;
};

bool IsPlainUnnest(const Operation& operation) {
  const auto& spec = std::get<Unnest>(operation.spec);
  const Branch& input = operation.branches.front();
  return !spec.keeps_empty && !spec.only_first && !spec.condition &&
         operation.branches.size() == 1 && !input.has_input() && IsTrue(*input.filter);
}

}  // namespace

void CrossInline(Side& left, const Side& right, const ColumnSet& wanted, uint32_t depth,
                 TokenIndex token) {
  Builder& builder = left.rows.builder();
  left.SettleFor(right.lateral);
  auto columns = left.Carried(wanted | right.lateral);
  const auto added = right.Carried(wanted);
  std::vector<Branch> branches =
      Crossing(left.rows.Project(left.rows.Columns(columns)), columns, depth, builder, token)
          .With(right.rows.Project(right.rows.Columns(added)));

  columns.insert(columns.end(), added.begin(), added.end());
  for (Branch& branch : branches) {
    std::vector<ExprPtr> outputs;
    for (size_t i = 0; i < columns.size(); ++i) SetOutput(outputs, columns[i], branch.outputs[i]);
    builder.Spend(outputs.size(), token);
    branch.outputs = std::move(outputs);
  }
  left.rows = Rows(std::move(branches), builder, token);
}

bool MatchInline(Side& left, const Side& right, const JoinRequest& request, uint32_t depth) {
  const std::span<const Branch> branches = right.rows.branches();
  if (std::ranges::none_of(branches, &Branch::has_input)) {
    Matching(left, right, request, depth).WithList();
  } else if (branches.size() == 1 && IsPlainUnnest(*branches.front().operation)) {
    Matching(left, right, request, depth).WithElements(branches.front());
  } else {
    return false;
  }
  return true;
}

}  // namespace weir
