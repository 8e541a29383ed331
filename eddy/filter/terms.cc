#include "eddy/filter/terms.h"

#include "core/types/regex.h"

namespace weir {
namespace {

constexpr uint32_t kUsesToShare = 4;
// Each worker keeps a batch's keys for every shared term, so their number needs a bound.
constexpr size_t kMaxSharedTerms = 2048;

void AppendWord(uint32_t word, std::string& key) {
  key.append(reinterpret_cast<const char*>(&word), sizeof word);
}

// Stricter than equality: 1.0 and 1.00 are different constants.
void AppendConstant(Datum constant, std::string& key) {
  if (constant.is_null()) return AppendWord(~0U, key);
  const std::string_view bytes =
      constant.type() == TypeId::kRegex ? constant.As<const Regex*>()->pattern() : constant.bytes();
  AppendWord(bytes.size(), key);
  key += bytes;
}

}  // namespace

TermId Terms::Acquire(const ExprPtr& expr, Keying keying) {
  key_.assign(1, static_cast<char>(keying));
  constants_.clear();
  Fingerprint(*expr, key_, constants_);
  const OperatorId op =
      operators_.Acquire(key_, [&] { return Operator{Template({&expr, 1}), keying}; });

  key_.clear();
  AppendWord(op, key_);
  for (const Datum& constant : constants_) AppendConstant(constant, key_);
  const TermId id = ids_.Acquire(key_, [] { return std::monostate(); });
  terms_.resize(ids_.id_limit());
  Term& term = terms_[id];
  const bool is_bare = expr->kind == Expr::Kind::kColumn;
  if (ids_.uses(id) == 1) {
    term = {.op = op,
            .parameter_row = operators_[op].expr.parameters().Add(constants_),
            .is_column = is_bare && !column_can_fail_(expr->index)};
  } else {
    operators_.Release(op);  // An operator has one use for each term.
  }
  if (!term.is_shared &&
      (is_bare || (ids_.uses(id) >= kUsesToShare && shared_.size() < kMaxSharedTerms))) {
    term.is_shared = true;
    shared_.insert(id);
  }
  return id;
}

void Terms::Release(TermId term) {
  if (ids_.uses(term) == 1) {
    const Term& last = terms_[term];
    shared_.erase(term);
    operators_[last.op].expr.parameters().Remove(last.parameter_row);
    operators_.Release(last.op);
  }
  ids_.Release(term);
}

KeyColumn Terms::Compute(TermId term, const Batch& batch, Arena& arena) const {
  return Compute(terms_[term].op, batch, {}, {&terms_[term].parameter_row, 1}, arena);
}

KeyColumn Terms::Compute(OperatorId op, const Batch& batch, RowIndexes rows,
                         RowIndexes parameter_rows, Arena& arena) const {
  const Vector values = operators_[op].expr.Evaluate(0, batch, rows, parameter_rows, arena);
  return MakeKeys(values, operators_[op].keying, dictionary_, arena);
}

std::string Terms::ToSql(TermId term, const Schema& schema) const {
  return operators_[terms_[term].op].expr.ToSql(0, terms_[term].parameter_row, schema);
}

}  // namespace weir
