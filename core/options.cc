#include "core/options.h"

#include <absl/strings/ascii.h>
#include <absl/strings/numbers.h>
#include <fmt/format.h>

#include <algorithm>

namespace weir {

Error Option::Invalid(std::string_view problem) const {
  return Error(sqlstate::kInvalidParameter, fmt::format("option \"{}\" {}", key, problem))
      .At(place);
}

bool Option::AsBool() const {
  bool result = false;
  if (!absl::SimpleAtob(value, &result)) throw Invalid("must be true or false");
  return result;
}

size_t Option::AsChoice(std::span<const std::string_view> choices) const {
  const auto choice = std::ranges::find(choices, absl::AsciiStrToLower(value));
  if (choice == choices.end()) {
    throw Invalid(fmt::format("cannot be \"{}\"", value))
        .Hint(fmt::format("use one of: {}", fmt::join(choices, ", ")));
  }
  return choice - choices.begin();
}

void Options::Set(Option option) {
  std::erase_if(options_, [&](const Option& old) { return old.key == option.key; });
  options_.push_back(std::move(option));
}

void Options::SetAll(const Options& overrides) {
  for (const Option& option : overrides) Set(option);
}

const Option* Options::Find(std::string_view key) const {
  const auto found = std::ranges::find(options_, key, &Option::key);
  return found == options_.end() ? nullptr : &*found;
}

void Options::RefuseUnknown(std::span<const std::string_view> known) const {
  for (const Option& option : options_) {
    const auto covers = [&](std::string_view key) {
      return key.ends_with('*') ? option.key.starts_with(key.substr(0, key.size() - 1))
                                : option.key == key;
    };
    if (std::ranges::any_of(known, covers)) continue;
    std::string hint = DidYouMean(option.key, known);
    if (hint.empty() && !known.empty()) hint = fmt::format("options: {}", fmt::join(known, ", "));
    throw option.Invalid("is not known here").Hint(hint);
  }
}

}  // namespace weir
