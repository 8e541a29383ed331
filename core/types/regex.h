// A regular expression in PostgreSQL's syntax, matched in linear time.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/row_result.h"
#include "core/types/scalars.h"

namespace weir {

// Immutable, and safe to share between threads. Always owned by a shared_ptr.
class Regex : public std::enable_shared_from_this<Regex> {
 public:
  // The text that it was compiled from.
  Text pattern() const { return pattern_; }

 private:
  std::string pattern_;
};

}  // namespace weir
