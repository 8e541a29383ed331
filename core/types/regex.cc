#include "core/types/regex.h"

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>
#include <re2/re2.h>

#include <algorithm>
#include <mutex>

#include "core/types/ascii.h"
#include "core/types/patterns/re2_syntax.h"

namespace weir {
namespace {

constexpr size_t kCachedPatterns = 128;
// Enough for \w{255} over all of Unicode.
constexpr int64_t kWideProgramBytes = int64_t{64} << 20;

}  // namespace

// The pattern compiled for one kind of use. Those of a Regex form a list that only grows.
struct Regex::Program {
  Program(RegexFlags flags, bool wide_classes) : flags(flags), wide_classes(wide_classes) {}

  void Compile(Text pattern) {
    const RegexTree tree = ParseRegex(pattern, flags);
    has_classes = tree.has_classes;
    framed = tree.has_word_edges;
    shortest = tree.root.preference == RegexNode::Preference::kShortest;

    RE2::Options options(RE2::Quiet);
    options.set_dot_nl(true);
    options.set_longest_match(!shortest);
    if (wide_classes) options.set_max_mem(kWideProgramBytes);
    if (!re2.emplace(ToRe2Syntax(tree, wide_classes), options).ok()) {
      throw InvalidRegex("it is too complex");
    }
  }

  const Program& Variant(Text pattern, RegexFlags wanted_flags, bool wanted_wide) const {
    if (flags == wanted_flags && wide_classes == wanted_wide) return *this;
    std::call_once(next_made, [&] {
      next = std::make_unique<Program>(wanted_flags, wanted_wide);
      try {
        next->Compile(pattern);
      } catch (const Error&) {
        next->re2.reset();  // Rows report it.
      }
    });
    return next->Variant(pattern, wanted_flags, wanted_wide);
  }

  // Fills `groups` with the first match at or after `from` that PostgreSQL would choose.
  bool Search(Text subject, size_t from, std::span<re2::StringPiece> groups) const {
    const auto match = [&](size_t end, RE2::Anchor anchor, size_t count) {
      return re2->Match(subject, from, end, anchor, groups.data(), static_cast<int>(count));
    };
    for (;; ++from) {
      if (!match(subject.size(), RE2::UNANCHORED, groups.size())) return false;
      from = groups[0].data() - subject.data();
      // A match that starts inside a character's frame is empty, and means nothing.
      if (!framed || IsBetweenFrames(subject, from)) break;
    }

    size_t end = from + groups[0].size();
    if (!shortest || end == from || !match(end - 1, RE2::ANCHOR_START, 0)) return true;
    for (size_t least = from; least < end;) {
      const size_t middle = least + ((end - least) / 2);
      if (match(middle, RE2::ANCHOR_START, 0)) {
        end = middle;
      } else {
        least = middle + 1;
      }
    }
    return match(end, RE2::ANCHOR_BOTH, groups.size());
  }

  RegexFlags flags;
  bool wide_classes;
  bool has_classes = false;
  bool framed = false;
  bool shortest = false;
  std::optional<RE2> re2;
  mutable std::once_flag next_made;
  mutable std::unique_ptr<Program> next;
};

Regex::Regex(Text pattern)
    : pattern_(pattern), programs_(std::make_unique<Program>(RegexFlags{}, false)) {
  programs_->Compile(pattern);
}

Regex::~Regex() = default;

RowResult<const Regex*> Regex::Cached(Text pattern, Arena& arena) {
  thread_local absl::flat_hash_map<std::string, std::shared_ptr<const Regex>> cache;
  if (cache.size() > kCachedPatterns) cache.clear();
  const auto [entry, added] = cache.try_emplace(absl::string_view(pattern.data(), pattern.size()));
  try {
    if (added) entry->second = std::make_shared<const Regex>(pattern);
  } catch (const Error&) {
    return RowState::kInvalidRegex;
  }
  if (entry->second == nullptr) return RowState::kInvalidRegex;
  arena.Retain(entry->second);
  return entry->second.get();
}

const Regex::Program* Regex::ProgramFor(Text text, RegexFlags flags) const {
  const Program* program = &programs_->Variant(pattern_, flags, false);
  if (program->has_classes && !IsAscii(text)) program = &programs_->Variant(pattern_, flags, true);
  return program->re2 ? program : nullptr;
}

RowResult<bool> Regex::Matches(Text text, RegexFlags flags) const {
  const Program* program = ProgramFor(text, flags);
  if (program == nullptr) return RowState::kInvalidRegex;
  if (program->framed) return RegexSearch(*this, flags, text, 0, false).Next();
  return program->re2->Match(text, 0, text.size(), RE2::UNANCHORED, nullptr, 0);
}

RegexSearch::RegexSearch(const Regex& regex, RegexFlags flags, Text text, size_t from,
                         bool captures)
    : program_(regex.ProgramFor(text, flags)),
      // RE2 reports a group that took no part as a null pointer, so the text must not be one.
      text_(text.data() == nullptr ? "" : text) {
  if (!valid()) return;
  if (program_->framed) framed_ = FrameCharacters(text);
  groups_.resize(1 + (captures ? program_->re2->NumberOfCapturingGroups() : 0));
  subject_at_ = SubjectOffset(from);
  text_at_ = from;
}

bool RegexSearch::Next() {
  absl::InlinedVector<re2::StringPiece, 4> found(groups_.size());
  if (ended_ || !program_->Search(subject(), subject_at_, {found.data(), found.size()})) {
    return false;
  }
  std::ranges::transform(found, groups_.begin(), [&](re2::StringPiece piece) {
    if (piece.data() == nullptr) return std::optional<Text>();
    const size_t begin = piece.data() - subject().data();
    return std::optional(
        Text(text_.data() + TextOffset(begin), text_.data() + TextOffset(begin + piece.size())));
  });

  size_t next = match().data() + match().size() - text_.data();
  if (match().empty()) {
    ended_ = next == text_.size();
    next += FirstCharacters(text_.substr(next), 1).size();
  }
  subject_at_ = SubjectOffset(next);
  text_at_ = next;
  return true;
}

Text RegexSearch::subject() const { return program_->framed ? framed_ : text_; }

size_t RegexSearch::SubjectOffset(size_t text_offset) const {
  if (!program_->framed) return text_offset;
  const Text between = text_.substr(text_at_, text_offset - text_at_);
  return subject_at_ + between.size() + (kFrameBytes * CountCharacters(between));
}

size_t RegexSearch::TextOffset(size_t subject_offset) const {
  if (!program_->framed) return subject_offset;
  const Text between = subject().substr(subject_at_, subject_offset - subject_at_);
  return text_at_ + between.size() - (kFrameBytes * std::ranges::count(between, '\0'));
}

}  // namespace weir
