// Memory for chunks. It is reused, so that reading takes no page faults.
#pragma once

#include <cstddef>
#include <memory>

namespace weir {

// Leaves room in a core's cache for the columns decoded from it.
inline constexpr size_t kChunkBytes = size_t{256} << 10;

// At least `size` and at least kChunkBytes bytes, followed by Arena::kPadding more that may be
// read. Any thread may take one, and any may release it.
std::shared_ptr<char[]> TakeBuffer(size_t size);

}  // namespace weir
