// The things that a stream's filters test: `price`, `lower(host)`, `message ~ 'disk [0-9]+'`.
//
// A term is an expression and a way to key its values. Each distinct term is held once, however
// many filters use it. Terms that differ only in constants belong to one operator, which computes
// any mix of them in one vectorised call; the eddy routes among operators.
#pragma once

#include <absl/container/flat_hash_set.h>

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "core/columns/batch.h"
#include "core/expressions/template.h"
#include "core/intern_table.h"
#include "eddy/filter/keys.h"

namespace weir {

using TermId = uint32_t;
using OperatorId = uint32_t;

struct Term {
  OperatorId op = 0;
  uint32_t parameter_row = 0;
  // A bare column that cannot fail, whose keys cost next to nothing.
  bool is_column = false;
  // Worth computing for every row, and so open to indexing: a column, or a term with several uses.
  bool is_shared = false;
};

// Any number of threads may read it, while none changes it.
class Terms {
 public:
  void SetFallibleColumns(std::function<bool(uint32_t)> can_fail) {
    column_can_fail_ = std::move(can_fail);
  }
  TermId Acquire(const ExprPtr& expr, Keying keying);
  void Release(TermId term);

  // The term's keys for every row of the batch.
  KeyColumn Compute(TermId term, const Batch& batch, Arena& arena) const;
  // Key i is that of row rows[i] for the operator's term with parameter_rows[i].
  KeyColumn Compute(OperatorId op, const Batch& batch, RowIndexes rows, RowIndexes parameter_rows,
                    Arena& arena) const;

  std::string ToSql(TermId term, const Schema& schema) const;

  const Term& operator[](TermId term) const { return terms_[term]; }
  uint32_t uses(TermId term) const { return ids_.uses(term); }
  Keying keying(TermId term) const { return operators_[terms_[term].op].keying; }
  // How many distinct terms the operator computes.
  uint32_t terms_of(OperatorId op) const { return operators_.uses(op); }
  const absl::flat_hash_set<TermId>& shared() const { return shared_; }
  size_t size() const { return ids_.size(); }
  TermId term_limit() const { return terms_.size(); }
  OperatorId operator_limit() const { return operators_.id_limit(); }

  Dictionary& dictionary() { return dictionary_; }
  const Dictionary& dictionary() const { return dictionary_; }

 private:
  struct Operator {
    Template expr;
    Keying keying;
  };

  InternTable<Operator> operators_;
  InternTable<std::monostate> ids_;
  std::vector<Term> terms_;  // Dense, since the router reads them at random.
  absl::flat_hash_set<TermId> shared_;
  Dictionary dictionary_;
  std::function<bool(uint32_t)> column_can_fail_ = [](uint32_t /*column*/) { return false; };

  std::string key_;
  std::vector<Datum> constants_;
};

}  // namespace weir
