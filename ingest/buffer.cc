#include "ingest/buffer.h"

#include <mutex>
#include <vector>

#include "core/arena.h"

namespace weir {
namespace {

class BufferPool {
 public:
  // The latest one returned, which is the likeliest to be in a cache.
  std::unique_ptr<char[]> Take() {
    const std::scoped_lock lock(mutex_);
    if (idle_.empty()) return std::make_unique<char[]>(kChunkBytes + Arena::kPadding);
    std::unique_ptr<char[]> buffer = std::move(idle_.back());
    idle_.pop_back();
    return buffer;
  }

  void Return(std::unique_ptr<char[]> buffer) {
    const std::scoped_lock lock(mutex_);
    if (idle_.size() < kMostIdle) idle_.push_back(std::move(buffer));
  }

 private:
  static constexpr size_t kMostIdle = 64;

  std::mutex mutex_;
  std::vector<std::unique_ptr<char[]>> idle_;
};

}  // namespace

std::shared_ptr<char[]> TakeBuffer(size_t size) {
  if (size > kChunkBytes) return std::make_unique<char[]>(size + Arena::kPadding);
  static const auto kPool = std::make_shared<BufferPool>();
  return {kPool->Take().release(),
          [pool = kPool](char* buffer) { pool->Return(std::unique_ptr<char[]>(buffer)); }};
}

}  // namespace weir
