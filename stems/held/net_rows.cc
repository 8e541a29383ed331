#include "stems/held/net_rows.h"

#include <absl/container/flat_hash_map.h>

#include <utility>

namespace weir {

void NetRows::Add(const Changes& changes) {
  for (uint32_t row = 0; row < changes.rows.size; ++row) {
    log_.Append(changes.rows, row, {changes.owners[row], changes.diff(row)});
  }
}

// Gathers all changes of a row that is ever taken back in its first retraction.
void NetRows::Net() {
  absl::flat_hash_map<std::pair<MemberId, std::string_view>, int64_t> retracted;
  for (int64_t i = 0; i < log_.limit(); ++i) {
    if (log_.note(i).diff < 0) retracted.try_emplace({log_.note(i).owner, log_.row(i)}, i);
  }
  if (retracted.empty()) return;
  for (int64_t i = 0; i < log_.limit(); ++i) {
    const auto first = retracted.find({log_.note(i).owner, log_.row(i)});
    if (first == retracted.end() || first->second == i) continue;
    log_.note(first->second).diff += std::exchange(log_.note(i).diff, 0);
  }
}

void NetRows::Drain(absl::FunctionRef<void(MemberId, std::string_view, int)> visit) {
  Net();
  for (const int sign : {-1, 1}) {
    for (int64_t i = 0; i < log_.limit(); ++i) {
      const auto [owner, diff] = log_.note(i);
      for (int left = diff * sign; left > 0; --left) visit(owner, log_.row(i), sign);
    }
  }
  log_.DropBefore(log_.limit());
  log_.Clear();
}

}  // namespace weir
