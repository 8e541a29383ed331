#include "tests/engine/lookalikes.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <algorithm>

namespace weir::testing {

void Lookalikes::Copy(const std::vector<std::string>& lines, size_t count) {
  for (const std::string& line : lines) {
    const std::vector<std::string> words = absl::StrSplit(line, ' ');
    const auto query = std::ranges::find(words, "QUERY");
    if (!line.starts_with("CREATE") || words.end() - query < 2) continue;
    query_names_.push_back(query[1]);

    const size_t select = std::min(line.find(" AS SELECT "), line.find(" AS WITH "));
    if (select == std::string::npos || !line.ends_with(';')) continue;
    selects_.push_back(line.substr(select));
    for (size_t i = 0; i < count; ++i) Add(selects_.back());
  }
}

void Lookalikes::Churn(size_t count) {
  if (added_ == 0) return;
  for (size_t i = 0; i < count; ++i) Add(selects_[random_() % selects_.size()]);
  std::vector<std::string> names(count / 10);
  for (std::string& name : names) name = fmt::format("lookalike{}", random_() % added_);
  Drop(names);
}

void Lookalikes::DropReaders() { Drop(std::exchange(readers_, {})); }

void Lookalikes::Add(std::string select) {
  bool quoted = false;
  for (char& c : select) {
    quoted ^= c == '\'';
    if (random_() % 4 != 0) continue;
    if (absl::ascii_isdigit(c)) c = static_cast<char>('0' + (random_() % 10));
    if (quoted && absl::ascii_islower(c) && random_() % 4 == 0)
      c = static_cast<char>('a' + (random_() % 26));
  }
  const std::string name = fmt::format("lookalike{}", added_);
  try {
    session_.Execute("CREATE QUERY " + name + select);
  } catch (const std::runtime_error&) {
    return;  // The change spoiled a literal.
  }
  ++added_;
  const std::vector<std::string> words = absl::StrSplit(select, absl::ByAnyChar(" (),;"));
  if (std::ranges::find_first_of(words, query_names_) != words.end()) readers_.push_back(name);
}

void Lookalikes::Drop(const std::vector<std::string>& names) {
  if (!names.empty()) session_.Execute("DROP QUERY IF EXISTS " + absl::StrJoin(names, ", "));
}

}  // namespace weir::testing
