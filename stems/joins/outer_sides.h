// The stored rows of both inputs of an OuterJoin in one shard: finds the pairs that match, and
// turns pairs and single rows into output.
#pragma once

#include <absl/functional/function_ref.h>

#include <array>
#include <cstdint>
#include <span>

#include "stems/joins/outer_plan.h"

namespace weir {

class OuterSides {
 public:
  using Rows = std::span<const RowId>;
  // By port: from 1 to kBatchRows rows of each, side by side.
  using Pairs = std::array<Rows, 2>;
  using OnPairs = absl::FunctionRef<void(const Pairs&)>;

  explicit OuterSides(const OuterPlan& plan)
      : plan_(plan), stems_{JoinStem(plan.layout(kLeftPort)), JoinStem(plan.layout(kRightPort))} {}

  JoinStem& operator[](uint32_t port) { return stems_[port]; }
  const JoinStem& operator[](uint32_t port) const { return stems_[port]; }

  // These take up to kBatchRows rows, and look among the built rows of the other port.

  // Gives all matches of `rows`.
  void FindAll(uint32_t port, Rows rows, OnPairs on_pairs, Fail fail) const;
  // Gives some match of each row of the left that has one, and tries few pairs after it.
  void FindAny(Rows rows, OnPairs on_pairs, Fail fail) const;

  // Sets newest[i] to the last built row of `port` that has the key of its own rows[i].
  void FindNewestAlike(uint32_t port, Rows rows, std::span<RowId> newest) const;

  void EmitPairs(const Pairs& pairs, int8_t diff, Emit emit) const;
  // Any number of rows of `stem`, which has the columns of `port`, with nothing beside them.
  void EmitAlone(uint32_t port, const JoinStem& stem, Rows rows, bool matched, int8_t diff,
                 Emit emit) const;

 private:
  // What `rows` look for in the other port.
  JoinStem::Probes ProbesOf(uint32_t port, Rows rows, Arena& arena) const;
  // Gives those of the pairs that meet the condition, if any do.
  void Test(const Pairs& pairs, OnPairs on_pairs, Fail fail) const;
  // One of the ports may have kNoRow throughout.
  void EmitRows(const std::array<const JoinStem*, 2>& stems, const Pairs& pairs, bool matched,
                int8_t diff, Emit emit) const;

  const OuterPlan& plan_;
  std::array<JoinStem, 2> stems_;
};

}  // namespace weir
