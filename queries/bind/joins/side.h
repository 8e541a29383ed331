// The rows of some of the items of a FROM, on their way to being joined with the rest.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "queries/bind/joins/terms.h"
#include "queries/bind/stateful/expiry.h"
#include "queries/bind/stateful/intake.h"
#include "queries/bind/stateful/rows.h"
#include "queries/bind/stateful/windows.h"

namespace weir {

// Its columns have the numbers that they have in the whole SELECT.
//
// Two things are put off for as long as its rows meet only joins that keep no state. A bound on
// now() would make them change, and so look up no table; and GROUP BY can do better than to put
// each row in each of its windows.
struct Side {
  enum class Role : uint8_t {
    kStream,  // Comes from a stream, and only gains rows.
    kTable,   // One table, filtered and projected.
    kInline,  // Follows from constants and from `lateral` alone.
    kOther,
  };

  // These rows, with their columns numbered from `first`.
  static Side Of(Rows rows, uint32_t first, std::optional<Windowing> windows = {});

  Role role() const;
  bool IsPending() const { return windows || !recent.empty(); }

  // `clock` is now(), if the SELECT has it.
  void Filter(const ExprPtr& condition, const std::optional<Now>& clock);
  // Applies the bounds on now() that were put off.
  void Expire();
  // Does all that was put off.
  void Settle();
  // Does what cannot be put off past a join with no state that reads these columns.
  void SettleFor(const ColumnSet& read);

  // Those of its columns that must pass through a join: `wanted`, and what it needs later itself.
  absl::InlinedVector<uint32_t, 16> Carried(const ColumnSet& wanted) const;
  // Adds them to an input whose columns come out from `offset` on, and says where in `outputs`.
  void Carry(const ColumnSet& wanted, InputColumns& intake, uint32_t offset,
             std::vector<ExprPtr>& outputs) const;

  Rows rows;
  ColumnSet columns;  // Those that it stands for. It keeps only the ones that are wanted.
  ColumnSet lateral;  // Columns of other sides that its rows read, as outer columns.
  std::optional<Windowing> windows;
  ExprList recent;  // ConditionTerms that read `now`.
  Now now;
};

// Whether the branches read no stream and keep no state.
bool IsInline(std::span<const Branch> branches);

void SetOutput(std::vector<ExprPtr>& outputs, uint32_t column, ExprPtr value);

}  // namespace weir
