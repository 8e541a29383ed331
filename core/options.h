// The settings of a WITH clause.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/error.h"

namespace weir {

struct Option {
  std::string key;
  std::string value;
  std::optional<Place> place;  // Absent if it came from the command line.

  // An error at this option: `option "key" <problem>`.
  Error Invalid(std::string_view problem) const;
  // These throw such an error if the value is not of the kind asked for.
  bool AsBool() const;
  // The position of the value among `choices`, ignoring case.
  size_t AsChoice(std::span<const std::string_view> choices) const;
};

class Options {
 public:
  // Replaces any option with the same key.
  void Set(Option option);
  void SetAll(const Options& overrides);

  const Option* Find(std::string_view key) const;
  // Throws on a key that is not among `known`, where "kafka.*" stands for any key with that prefix.
  void RefuseUnknown(std::span<const std::string_view> known) const;

  auto begin() const { return options_.begin(); }
  auto end() const { return options_.end(); }

 private:
  std::vector<Option> options_;
};

}  // namespace weir
