#include "queries/bind/stateful/top_rows.h"

#include <fmt/core.h>

#include <algorithm>
#include <limits>
#include <utility>

#include "queries/bind/rewriting.h"
#include "queries/bind/stateful/intake.h"
#include "queries/bind/stateful/operations.h"

namespace weir {
namespace {

constexpr int64_t kLastRank = std::numeric_limits<int64_t>::max();

std::optional<int64_t> BindCount(const std::optional<syntax::Expr>& count, std::string_view clause,
                                 std::string_view code, const ExpressionBinder& binder) {
  if (!count) return std::nullopt;
  const Value value = binder.builder().Constant(
      binder.In({.name = clause}).Bind(*count), TypeId::kInt64,
      fmt::format("the argument of {}", clause), CastContext::kAssignment);
  if (value.is_null()) return std::nullopt;
  if (value.As<int64_t>() >= 0) return value.As<int64_t>();
  throw Error(code, fmt::format("{} must not be negative", clause)).At(binder.PlaceOf(*count));
}

Rows KeepTop(const Rows& rows, std::span<const uint32_t> keys, std::span<const SortKey> order,
             TopRows spec) {
  InputColumns intake(rows, rows.token());
  for (const uint32_t key : keys) intake.AddKey(rows.Column(key));
  spec.time = intake.FindBoundKey();
  spec.order = intake.Add(rows.OrderBy(order));
  std::erase_if(spec.order, [&](const SortKey& key) { return key.column < keys.size(); });
  return intake.PassThrough(std::move(spec));
}

// The ranks that are over `offset` and at most `last`.
struct Ranks {
  // Returns false, and changes nothing, unless `term` compares the column with a constant.
  bool Narrow(const Expr& term, uint32_t column) {
    if (term.kind != Expr::Kind::kCall || term.arguments.size() != 2) return false;
    const bool flipped = term.arguments[0]->kind == Expr::Kind::kConstant;
    const Expr& rank = *term.arguments[flipped ? 1 : 0];
    const Expr& constant = *term.arguments[flipped ? 0 : 1];
    const std::string_view op = term.function->doc.name;
    if (rank.kind != Expr::Kind::kColumn || rank.index != column ||
        constant.kind != Expr::Kind::kConstant || constant.type.id != TypeId::kInt64 ||
        constant.value.is_null() ||
        (op != "=" && op != "<" && op != "<=" && op != ">" && op != ">=")) {
      return false;
    }
    const int64_t at = std::max<int64_t>(constant.value.As<int64_t>(), 0);
    const int64_t before = std::max<int64_t>(at - 1, 0);
    const bool inclusive = op.ends_with('=');
    if (op.front() != (flipped ? '<' : '>')) last = std::min(last, inclusive ? at : before);
    if (op.front() != (flipped ? '>' : '<')) offset = std::max(offset, inclusive ? before : at);
    return true;
  }

  int64_t offset = 0;
  int64_t last = kLastRank;
};

// Whether the call, on a row that a bound on this ranking keeps, reads only other such rows.
bool ReadsOnlyKeptRows(const OverCall& call, Ranking ranking) {
  if (LooksAhead(call)) return false;
  // A bound on row numbers may part a row from its later peers.
  return !ReadsFrame(call) || call.by_rows || ranking != Ranking::kRowNumber;
}

// An operation with the output of `source`, which is an Over, for the rows that have these ranks.
// Where it has other calls too, they are computed over the top rows.
std::shared_ptr<const Operation> TopOf(const Operation& source, Ranking ranking, Ranks ranks,
                                       Builder& builder, TokenIndex token) {
  Over over = std::get<Over>(source.spec);
  const uint32_t keys = source.input.keys;
  const bool closes = over.mode == Over::Mode::kOnClose && over.time;
  const bool alone = over.calls.size() == 1;
  const int64_t offset = alone ? std::min(ranks.offset, ranks.last) : 0;
  builder.Spend(source.branches.size() * source.output.size(), token);
  std::shared_ptr<const Operation> top =
      MakeOperation(source.branches, keys,
                    TopRows{over.order, ranking, alone, closes ? over.time : std::nullopt, offset,
                            ranks.last - offset},
                    builder, token);
  if (alone) return top;

  if (!closes) {
    over.mode = Over::Mode::kChanging;
    over.time.reset();
  }
  std::vector<ExprPtr> inputs;
  for (const Type type : source.input.types) inputs.push_back(MakeColumn(inputs.size(), type));
  return MakeOperation({Read(std::move(top), std::move(inputs))}, keys, std::move(over), builder,
                       token);
}

}  // namespace

Limit BindLimit(const syntax::SimpleSelect& select, const ExpressionBinder& binder) {
  const Limit limit{
      BindCount(select.offset, "OFFSET", sqlstate::kInvalidOffset, binder).value_or(0),
      BindCount(select.limit, "LIMIT", sqlstate::kInvalidLimit, binder), select.with_ties};
  if (limit.with_ties && !limit.count) {
    throw Error(sqlstate::kInvalidLimit, "row count cannot be null in FETCH FIRST ... WITH TIES")
        .At(binder.PlaceOf(*select.limit));
  }
  return limit;
}

Rows LimitRows(const Rows& rows, std::span<const uint32_t> keys, std::span<const SortKey> order,
               const Limit& limit) {
  const int64_t rest = kLastRank - limit.offset;
  const int64_t count = std::min(limit.count.value_or(rest), rest);
  if (!limit.with_ties || count == 0) {
    return KeepTop(rows, keys, order, {.offset = limit.offset, .limit = count});
  }
  // OFFSET counts rows, even where they tie.
  Rows top = KeepTop(rows, keys, order, {.ranking = Ranking::kRank, .limit = limit.offset + count});
  return limit.offset == 0 ? top
                           : KeepTop(top, keys, order, {.offset = limit.offset, .limit = rest});
}

Rows FirstOfEach(const Rows& rows, std::span<const uint32_t> keys, std::span<const SortKey> order) {
  return KeepTop(rows, keys, order, {.limit = 1});
}

std::optional<Ranking> RankingOf(const OverCall& call) {
  switch (call.kind) {
    case OverCall::Kind::kRowNumber:
      return Ranking::kRowNumber;
    case OverCall::Kind::kRank:
      return Ranking::kRank;
    case OverCall::Kind::kDenseRank:
      return Ranking::kDenseRank;
    default:
      return std::nullopt;
  }
}

void KeepOnlyTopRanks(Branch& branch, Builder& builder, TokenIndex token) {
  const Operation& source = *branch.operation;
  const auto* over = std::get_if<Over>(&source.spec);
  // Another reader might break ties otherwise, which over.cc prevents only for a lone call.
  if (over == nullptr || (over->calls.size() > 1 && builder.rereads())) return;
  // It may read top rows already, from a bound in an inner WHERE.
  if (const Branch& input = source.branches.front(); over->calls.size() > 1 && input.operation) {
    const auto* top = std::get_if<TopRows>(&input.operation->spec);
    if (top != nullptr && top->order == over->order) return;
  }
  for (uint32_t i = 0; i < over->calls.size(); ++i) {
    const std::optional<Ranking> ranking = RankingOf(over->calls[i]);
    if (!ranking || !std::ranges::all_of(over->calls, [&](const OverCall& call) {
          return ReadsOnlyKeptRows(call, *ranking);
        })) {
      continue;
    }
    Ranks ranks;
    ExprList others;
    for (const ExprPtr& term : TermsOf(branch.filter)) {
      if (!ranks.Narrow(*term, source.input.types.size() + i)) others.push_back(term);
    }
    if (ranks.last == kLastRank) continue;
    if (over->calls.size() == 1) branch.filter = Connect(Expr::Kind::kAnd, std::move(others));
    branch.operation = TopOf(source, *ranking, ranks, builder, token);
    return;
  }
}

}  // namespace weir
