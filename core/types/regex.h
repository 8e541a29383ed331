// A regular expression in PostgreSQL's syntax, matched in linear time. Back-references and
// look-around, which would rule that out, are refused.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "core/arena.h"
#include "core/row_result.h"
#include "core/types/patterns/regex_syntax.h"
#include "core/types/scalars.h"

namespace weir {

// Immutable, and safe to share between threads. Always owned by a shared_ptr.
class Regex : public std::enable_shared_from_this<Regex> {
 public:
  // Throws an Error that says what is wrong with the pattern.
  explicit Regex(Text pattern);
  ~Regex();

  // For a pattern that comes from a row: remembers this thread's recent ones. `arena` keeps the
  // result alive.
  static RowResult<const Regex*> Cached(Text pattern, Arena& arena);

  // The text that it was compiled from.
  Text pattern() const { return pattern_; }

  // Whether it matches anywhere in `text`. Fails if the pattern is invalid under these flags.
  RowResult<bool> Matches(Text text, RegexFlags flags = {}) const;

 private:
  friend class RegexSearch;
  struct Program;

  // Compiles it on first use. Null if that fails.
  const Program* ProgramFor(Text text, RegexFlags flags) const;

  std::string pattern_;
  std::unique_ptr<Program> programs_;
};

// The matches of a regular expression in one text, from left to right, with none overlapping.
class RegexSearch {
 public:
  // Starts at byte `from`. With `captures` false, which is faster, there is only group 0.
  RegexSearch(const Regex& regex, RegexFlags flags, Text text, size_t from, bool captures);

  // False if the pattern is invalid under the flags. Nothing else may then be called.
  bool valid() const { return program_ != nullptr; }
  // Moves to the next match, and returns whether there was one.
  bool Next();

  // The number of captures, which are counted from 1.
  size_t captures() const { return groups_.size() - 1; }
  // These view the text. Group 0 is the whole match, and one that took no part is empty.
  Text match() const { return *groups_[0]; }
  std::optional<Text> group(size_t index) const {
    return index < groups_.size() ? groups_[index] : std::nullopt;
  }

 private:
  Text subject() const;
  size_t SubjectOffset(size_t text_offset) const;
  size_t TextOffset(size_t subject_offset) const;

  const Regex::Program* program_;
  Text text_;
  std::string framed_;     // What is searched in place of the text, if the pattern has word edges.
  size_t text_at_ = 0;     // Where the next search starts,
  size_t subject_at_ = 0;  // and the same place in what is searched.
  bool ended_ = false;
  std::vector<std::optional<Text>> groups_;
};

}  // namespace weir
