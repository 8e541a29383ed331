#include "flux/closing.h"

#include <algorithm>
#include <utility>

#include "core/types/datetime.h"
#include "flux/shard_set.h"

namespace weir {
namespace {

constexpr size_t kSmallStateBytes = size_t{4} << 20;
constexpr uint64_t kRowsPerStep = 32'768;
constexpr int64_t kLongestStride = int64_t{1} << 58;

}  // namespace

std::optional<Closing> ClosingPace::Next(const ShardSet& shards) {
  if (!std::exchange(begun_, true) && shards.bytes() < kSmallStateBytes) return std::nullopt;
  if (last_.frontier == kEndOfTime) {
    last_ = {last_.stage + 1};
    emitted_ = 0;
    stride_ = 1;
  }
  if (last_.stage >= shards.stages()) return std::nullopt;

  uint64_t emitted = 0;
  int64_t due = kEndOfTime;
  for (uint32_t shard = 0; shard < kShards; ++shard) {
    emitted += shards.at(last_.stage, shard).emitted();
    due = std::min(due, shards.at(last_.stage, shard).FirstDueAfter(last_.frontier));
  }
  const uint64_t rows = emitted - std::exchange(emitted_, emitted);
  if (rows > kRowsPerStep) stride_ = std::max<int64_t>(stride_ / 2, 1);
  if (rows < kRowsPerStep / 2) stride_ = std::min(stride_ * 2, kLongestStride);
  last_.frontier = due < kLastMicros - stride_ ? due + stride_ : kEndOfTime;
  return last_;
}

}  // namespace weir
