#include "queries/bind/joins/terms.h"

#include <algorithm>
#include <bit>
#include <utility>

#include "queries/bind/rewriting.h"

namespace weir {
namespace {

constexpr uint32_t kWordBits = 64;

}  // namespace

ColumnSet ColumnSet::Range(uint32_t first, size_t count) {
  ColumnSet set;
  for (uint32_t i = 0; i < count; ++i) set.Add(first + i);
  return set;
}

ColumnSet ColumnSet::ReadBy(const Expr& expr) {
  ColumnSet set;
  set.AddReadBy(expr);
  return set;
}

void ColumnSet::Add(uint32_t column) {
  while (words_.size() <= column / kWordBits) words_.push_back(0);
  words_[column / kWordBits] |= uint64_t{1} << (column % kWordBits);
}

void ColumnSet::Add(const ColumnSet& other) {
  while (words_.size() < other.words_.size()) words_.push_back(0);
  for (size_t i = 0; i < other.words_.size(); ++i) words_[i] |= other.words_[i];
}

void ColumnSet::AddReadBy(const Expr& expr) {
  if (expr.kind == Expr::Kind::kColumn) {
    Add(expr.index);
  } else if (expr.reads_row) {
    AddReadBy(expr.arguments);
  }
}

void ColumnSet::AddReadBy(std::span<const ExprPtr> exprs) {
  for (const ExprPtr& expr : exprs) AddReadBy(*expr);
}

bool ColumnSet::Has(uint32_t column) const {
  const size_t word = column / kWordBits;
  return word < words_.size() && ((words_[word] >> (column % kWordBits)) & 1) != 0;
}

bool ColumnSet::Covers(const ColumnSet& other) const {
  if (other.words_.size() > words_.size()) return false;
  for (size_t i = 0; i < other.words_.size(); ++i) {
    if ((other.words_[i] & ~words_[i]) != 0) return false;
  }
  return true;
}

bool ColumnSet::Meets(const ColumnSet& other) const {
  for (size_t i = 0; i < std::min(words_.size(), other.words_.size()); ++i) {
    if ((words_[i] & other.words_[i]) != 0) return true;
  }
  return false;
}

absl::InlinedVector<uint32_t, 16> ColumnSet::List() const {
  absl::InlinedVector<uint32_t, 16> columns;
  for (uint32_t i = 0; i < words_.size(); ++i) {
    for (uint64_t bits = words_[i]; bits != 0; bits &= bits - 1) {
      columns.push_back((i * kWordBits) + std::countr_zero(bits));
    }
  }
  return columns;
}

ColumnSet operator|(ColumnSet a, const ColumnSet& b) {
  a.Add(b);
  return a;
}

void AddTerms(const ExprPtr& condition, ConditionTerms& terms) {
  for (const ExprPtr& term : TermsOf(condition)) {
    if (!IsTrue(*term)) terms.push_back({term, ColumnSet::ReadBy(*term)});
  }
}

ConditionTerms TakeTerms(ConditionTerms& terms,
                         absl::FunctionRef<bool(const ConditionTerm&)> test) {
  ConditionTerms taken;
  auto kept = terms.begin();
  for (ConditionTerm& term : terms) {
    if (test(term)) {
      if (taken.empty()) taken.reserve(terms.size());
      taken.push_back(std::move(term));
    } else {
      if (&*kept != &term) *kept = std::move(term);
      ++kept;
    }
  }
  terms.erase(kept, terms.end());
  return taken;
}

ConditionTerms TakeTerms(ConditionTerms& terms, const ColumnSet& columns) {
  return TakeTerms(terms, [&](const ConditionTerm& term) { return columns.Covers(term.columns); });
}

ColumnSet ColumnsOf(const ConditionTerms& terms) {
  ColumnSet columns;
  for (const ConditionTerm& term : terms) columns.Add(term.columns);
  return columns;
}

ExprPtr AllOf(const ConditionTerms& terms) {
  ExprList exprs;
  exprs.reserve(terms.size());
  for (const ConditionTerm& term : terms) exprs.push_back(term.expr);
  return Connect(Expr::Kind::kAnd, std::move(exprs));
}

bool IsTrue(const Expr& condition) {
  return condition.kind == Expr::Kind::kConstant && !condition.value.is_null() &&
         condition.value.As<bool>();
}

}  // namespace weir
