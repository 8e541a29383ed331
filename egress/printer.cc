#include "egress/printer.h"

#include <absl/container/flat_hash_map.h>
#include <fmt/core.h>

namespace weir {

std::vector<std::string> WithoutRepeats(std::span<const std::string> names) {
  absl::flat_hash_map<std::string, size_t> times_seen;
  for (const std::string& name : names) times_seen[name] = 0;
  std::vector<std::string> unique;
  unique.reserve(names.size());
  for (const std::string& name : names) {
    std::string fresh = name;
    if (++times_seen[name] > 1) {
      while (times_seen.contains(fresh = fmt::format("{}_{}", name, times_seen[name])))
        ++times_seen[name];
      times_seen[fresh] = 1;
    }
    unique.push_back(std::move(fresh));
  }
  return unique;
}

}  // namespace weir
