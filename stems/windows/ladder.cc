#include "stems/windows/ladder.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <limits>
#include <utility>

#include "core/types/numeric.h"

namespace weir::windows {
namespace {

// In SQL's order, where the zeros are equal and NaN is last.
Rung Rank(double value) {
  constexpr Rung kHighest = std::numeric_limits<Rung>::max();
  if (std::isnan(value)) return kHighest;
  const auto bits = std::bit_cast<Rung>(value);
  return bits < 0 ? -(bits & kHighest) : bits;
}

// `get` takes a value of the C++ type, and gives the one to rank.
template <typename Get>
Rung Rank(TypeId type, bool above, Get get) {
  const Rung rank = VisitType(type, [&]<typename T>(T like) -> Rung {
    if constexpr (std::is_integral_v<T>) return get(like);
    if constexpr (std::is_floating_point_v<T>) return Rank(get(like));
    if constexpr (std::is_same_v<T, Numeric>) return Rank(ToDouble(get(like)));
    return 0;
  });
  return above ? rank : ~rank;
}

}  // namespace

void Rungs::Settle() {
  if (sorted_ == rungs_.size()) return;
  auto* const added = rungs_.begin() + sorted_;
  std::sort(added, rungs_.end());
  std::inplace_merge(rungs_.begin(), added, rungs_.end());
  rungs_.erase(std::unique(rungs_.begin(), rungs_.end()), rungs_.end());
  sorted_ = rungs_.size();
}

Rung Ladder::RungOf(const Range& range) {
  return Rank(range.constant.datum().type(), range.above,
              [&]<typename T>(T) { return range.constant.As<T>(); });
}

bool Ladder::Admits(const Range& range) const {
  if (!numerics_) return true;
  const auto found = numerics_->find(RungOf(range));
  return found == numerics_->end() || Compare(found->second, range.constant.As<Numeric>()) == 0;
}

void Ladder::Add(const Range& range) {
  const Rung rung = RungOf(range);
  rungs_.Add(rung);
  if (range.constant.datum().type() != TypeId::kNumeric) return;
  if (!numerics_) numerics_ = std::make_unique<absl::flat_hash_map<Rung, Numeric>>();
  numerics_->emplace(rung, range.constant.As<Numeric>());
}

void Ladder::Settle() {
  rungs_.Settle();
  lowest_ = rungs_[0];
}

void Ladder::KeepOnly(Rungs rungs) {
  rungs_ = std::move(rungs);
  Settle();
  if (!numerics_) return;
  absl::flat_hash_map<Rung, Numeric> kept;
  for (size_t i = 0; i < rungs_.size(); ++i) kept.insert(*numerics_->find(rungs_[i]));
  *numerics_ = std::move(kept);
}

bool Ladder::FindHeight(const Batch& rows, uint32_t row, Rung& height) const {
  const Vector& column = rows.columns[column_];
  if (column.state(row) != RowState::kValue) return false;
  const Rung rank =
      Rank(column.type().id, above_, [&]<typename T>(T) { return column.Get<T>(row); });
  bool reaches = inclusive_;  // A rung that equals its rank.
  if (numerics_) {
    const auto tie = numerics_->find(rank);
    const int order = tie == numerics_->end() ? 0 : Compare(column.Get<Numeric>(row), tie->second);
    if (order != 0) reaches = (order > 0) == above_;
  }
  if (!reaches && rank == std::numeric_limits<Rung>::min()) return false;
  height = reaches ? rank : rank - 1;
  return height >= lowest_;
}

}  // namespace weir::windows
