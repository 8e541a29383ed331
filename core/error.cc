#include "core/error.h"

#include <absl/strings/ascii.h>
#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

namespace weir {
namespace {

// Insertions, deletions, substitutions and swaps of neighbours, ignoring case.
size_t TypingDistance(std::string_view a, std::string_view b) {
  const auto same = [&](size_t i, size_t j) {
    return absl::ascii_tolower(a[i - 1]) == absl::ascii_tolower(b[j - 1]);
  };
  std::vector<size_t> older(b.size() + 1);
  std::vector<size_t> old = older;
  std::vector<size_t> row = older;
  std::iota(row.begin(), row.end(), 0);
  for (size_t i = 1; i <= a.size(); ++i) {
    older.swap(old);
    old.swap(row);
    row[0] = i;
    for (size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({old[j] + 1, row[j - 1] + 1, old[j - 1] + (same(i, j) ? 0 : 1)});
      if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j)) {
        row[j] = std::min(row[j], older[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace

Error Error::At(std::optional<Place> place) const {
  Error error = *this;
  if (!error.place_) error.place_ = place;
  return error;
}

Error Error::Hint(std::string hint) const {
  Error error = *this;
  error.hint_ = std::move(hint);
  return error;
}

std::string DidYouMean(std::string_view name, std::span<const std::string_view> known) {
  std::string_view best;
  size_t least = std::min<size_t>(name.size() / 3, 2) + 2;
  for (const std::string_view candidate : known) {
    if (candidate.size() >= name.size() + least || name.size() >= candidate.size() + least)
      continue;
    const size_t distance = TypingDistance(name, candidate);
    if (distance < least && distance < name.size()) {
      least = distance;
      best = candidate;
    }
  }
  return best.empty() ? std::string() : fmt::format("did you mean \"{}\"?", best);
}

}  // namespace weir
