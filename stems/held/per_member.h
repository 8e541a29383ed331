// What differs among the members of an operator.
#pragma once

#include <utility>
#include <vector>

#include "stems/operator.h"

namespace weir {

template <typename Settings>
class PerMember {
 public:
  void Set(MemberId member, Settings settings) {
    if (member >= settings_.size()) settings_.resize(member + 1);
    settings_[member] = std::move(settings);
  }
  const Settings& operator[](MemberId member) const { return settings_[member]; }

 private:
  std::vector<Settings> settings_;
};

}  // namespace weir
