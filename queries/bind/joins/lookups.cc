#include "queries/bind/joins/lookups.h"

#include <algorithm>
#include <utility>

#include "queries/bind/joins/nulls.h"
#include "queries/bind/rewriting.h"
#include "queries/bind/stateful/operations.h"

namespace weir {
namespace {

class Lookup {
 public:
  Lookup(Side& left, const Side& table, const JoinRequest& request)
      : left_(left),
        table_(table),
        branch_(table.rows.branches().front()),
        request_(request),
        builder_(left.rows.builder()) {}

  void Plan() {
    const ColumnSet read = ColumnsOf(request_.terms);
    left_.SettleFor(read);
    InputColumns intake(left_.rows, request_.token);
    left_.Carry(request_.wanted | read, intake, 0, outputs_);
    input_ = intake.TakeBranches();

    auto operation = ShowsRight(request_.kind) ? Fetch() : Make(request_.kind, {});
    if (request_.kind == JoinKind::kMark) SetOutput(outputs_, request_.mark, LastOf(*operation));
    left_.rows = left_.rows.Reading(std::move(operation), std::move(outputs_));
  }

 private:
  static ExprPtr LastOf(const Operation& operation) {
    return MakeColumn(operation.output.size() - 1, operation.output.back().type);
  }
  uint32_t width() const { return input_.front().outputs.size(); }

  // A lookup that gives the wanted columns of the table's side.
  std::shared_ptr<const Operation> Fetch() {
    const auto shown = table_.Carried(request_.wanted);
    const std::vector<Branch> values = table_.rows.Project(table_.rows.Columns(shown));
    const std::vector<ExprPtr>& exprs = values.front().outputs;
    ColumnSet read;
    read.AddReadBy(exprs);
    const auto is_strict = [&](const ExprPtr& expr) { return IsNullWithout(expr, read); };
    const ExprPtr matched =
        request_.kind == JoinKind::kInner || std::ranges::all_of(exprs, is_strict) ? MakeBool(true)
                                                                                   : MarkMatches();

    std::vector<uint32_t> columns;
    std::vector<ExprPtr> fetched;
    for (const uint32_t column : read.List()) {
      SetOutput(fetched, column, MakeColumn(width() + columns.size(), schema()[column].type));
      columns.push_back(column);
    }
    auto operation = Make(request_.kind, std::move(columns));
    for (size_t i = 0; i < shown.size(); ++i) {
      const ExprPtr value = Replace(exprs[i], fetched);
      SetOutput(outputs_, shown[i], is_strict(exprs[i]) ? value : OnlyIf(matched, value));
    }
    return operation;
  }

  // Adds to the input whether each row has a match.
  ExprPtr MarkMatches() {
    const auto marks = Make(JoinKind::kMark, {});
    std::vector<ExprPtr> all;
    for (const Column& column : marks->output) all.push_back(MakeColumn(all.size(), column.type));
    input_ = {Read(marks, std::move(all))};
    return LastOf(*marks);
  }

  std::shared_ptr<const Operation> Make(JoinKind kind, std::vector<uint32_t> columns) {
    std::vector<ExprPtr> of_table;
    for (const Column& column : schema()) {
      of_table.push_back(MakeColumn(width() + of_table.size(), column.type));
    }
    std::vector<ExprPtr> values = outputs_;
    const auto tested = table_.Carried(ColumnsOf(request_.terms));
    const std::vector<Branch> exprs = table_.rows.Project(table_.rows.Columns(tested));
    for (size_t i = 0; i < tested.size(); ++i) {
      SetOutput(values, tested[i], Replace(exprs.front().outputs[i], of_table));
    }
    ExprPtr condition = Connect(Expr::Kind::kAnd, {Replace(AllOf(request_.terms), values),
                                                   Replace(branch_.filter, of_table)});
    return MakeLookup(std::move(input_),
                      {kind, branch_.stream->name, std::move(condition), std::move(columns)},
                      schema(), builder_, request_.token);
  }

  ExprPtr Replace(const ExprPtr& expr, std::span<const ExprPtr> columns) const {
    return Substitute(expr, Expr::Kind::kColumn, columns, builder_, request_.token);
  }
  const Schema& schema() const { return branch_.stream->schema; }

  Side& left_;
  const Side& table_;
  const Branch& branch_;
  const JoinRequest& request_;
  Builder& builder_;
  std::vector<Branch> input_;
  std::vector<ExprPtr> outputs_;
};

}  // namespace

void LookUp(Side& left, const Side& table, const JoinRequest& request) {
  Lookup(left, table, request).Plan();
}

}  // namespace weir
