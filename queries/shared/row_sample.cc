#include "queries/shared/row_sample.h"

#include <algorithm>

#include "stems/selection.h"

namespace weir {
namespace {

constexpr size_t kMaxRows = 4096;
constexpr uint32_t kMaxRowsOfOneBatch = 256;
// Once it is full. A prime, so that it does not always take from the same shard.
constexpr uint64_t kOffersBetweenTakes = 127;

}  // namespace

bool RowSample::Offer(const Batch& batch, size_t wanted) {
  wanted = std::min(wanted, kMaxRows);
  if (rows_ >= wanted && ++offers_ % kOffersBetweenTakes != 0) return true;
  const std::scoped_lock lock(mutex_);
  Kept& kept = kept_.emplace_back();
  kept.rows = Copy(batch, std::min(batch.size, kMaxRowsOfOneBatch), kept.arena);
  rows_ += kept.rows.size;
  for (; rows_ - kept_.front().rows.size >= wanted; kept_.pop_front())
    rows_ -= kept_.front().rows.size;
  return rows_ >= wanted;
}

void RowSample::ForEach(absl::FunctionRef<void(const Batch&)> take) const {
  for (const Kept& kept : kept_) take(kept.rows);
}

void RowSample::Clear() {
  kept_.clear();
  rows_ = 0;
}

}  // namespace weir
