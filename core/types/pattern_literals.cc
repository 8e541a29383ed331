#include "core/types/pattern_literals.h"

#include <algorithm>
#include <utility>

#include "core/types/patterns/like.h"
#include "core/types/patterns/regex_syntax.h"

namespace weir {
namespace {

using Kind = RegexNode::Kind;
using Strings = std::vector<std::string>;

// Choices multiply along a sequence, so they are spelled out only while they are few, and only
// while the literals are too short to be rare.
constexpr size_t kMaxSetMembers = 4;
constexpr size_t kMaxSpellings = 16;
constexpr size_t kRareBytes = 8;

// Each match of a node contains one of `strings`; if `exact`, it is one of them.
struct Literals {
  Strings strings = {""};
  bool exact = false;
};

size_t Shortest(const Strings& strings) {
  return std::ranges::min_element(strings, {}, &std::string::size)->size();
}

void KeepBetter(Strings& best, Strings other) {
  const auto worth = [](const Strings& strings) {
    const size_t shortest = Shortest(strings);
    return std::tuple(std::min(shortest, kRareBytes), -std::ssize(strings), shortest);
  };
  if (worth(other) > worth(best)) best = std::move(other);
}

void RemoveDuplicates(Strings& strings) {
  std::ranges::sort(strings);
  strings.erase(std::unique(strings.begin(), strings.end()), strings.end());
}

// Each of `heads` followed by each of `tails`.
void Extend(Strings& heads, const Strings& tails) {
  const size_t count = heads.size();
  for (size_t tail = 1; tail < tails.size(); ++tail) {
    for (size_t head = 0; head < count; ++head) heads.push_back(heads[head] + tails[tail]);
  }
  for (size_t head = 0; head < count; ++head) heads[head] += tails[0];
}

Literals LiteralsOf(const RegexNode& node);

Literals OfSet(const RegexNode& set) {
  if (set.negated || !set.classes.empty()) return {};
  Strings members;
  for (const CharacterRange range : set.ranges) {
    for (char32_t c = range.first; c <= range.last; ++c) {
      if (members.size() == kMaxSetMembers) return {};
      AppendCharacter(FoldCharacter(c), members.emplace_back());
    }
  }
  RemoveDuplicates(members);
  return {std::move(members), true};
}

Literals OfSequence(const RegexNode& sequence) {
  Strings best = {""};
  Strings run = {""};
  bool exact = true;
  for (const RegexNode& child : sequence.children) {
    Literals next = LiteralsOf(child);
    const size_t choices = next.strings.size();
    if (next.exact &&
        (choices == 1 || (run.size() * choices <= kMaxSpellings && Shortest(run) < kRareBytes))) {
      Extend(run, next.strings);
      continue;
    }
    exact = false;
    KeepBetter(best, std::exchange(run, next.exact ? next.strings : Strings{""}));
    KeepBetter(best, std::move(next.strings));
  }
  if (exact) return {std::move(run), true};
  KeepBetter(best, std::move(run));
  return {std::move(best)};
}

Literals OfAlternation(const RegexNode& alternation) {
  Literals all{{}, true};
  for (const RegexNode& child : alternation.children) {
    Literals one = LiteralsOf(child);
    all.exact &= one.exact;
    std::ranges::move(one.strings, std::back_inserter(all.strings));
  }
  all.exact &= all.strings.size() <= kMaxSpellings;
  return all;
}

Literals OfRepetition(const RegexNode& repetition) {
  Literals literals = LiteralsOf(repetition.children[0]);
  literals.exact &= repetition.most == 1;
  if (repetition.least > 0) return literals;
  if (!literals.exact) return {};
  literals.strings.emplace_back();
  return literals;
}

Literals LiteralsOf(const RegexNode& node) {
  switch (node.kind) {
    case Kind::kSet:
      return OfSet(node);
    case Kind::kSequence:
      return OfSequence(node);
    case Kind::kAlternation:
      return OfAlternation(node);
    case Kind::kRepetition:
      return OfRepetition(node);
    case Kind::kCapture:
      return LiteralsOf(node.children[0]);
    default:
      return {.exact = true};  // An edge matches no characters.
  }
}

}  // namespace

std::vector<std::string> LikeLiterals(Text pattern) {
  Strings runs(1);
  while (!pattern.empty()) {
    const char next = pattern[0];
    if (IsLikeSyntax(next)) pattern.remove_prefix(1);
    if (next == '%' || next == '_') {
      if (!runs.back().empty()) runs.emplace_back();
    } else if (pattern.empty()) {
      return {};
    } else {
      AppendCharacter(FoldCharacter(TakeCharacter(pattern)), runs.back());
    }
  }
  if (runs.back().empty()) runs.pop_back();
  return runs;
}

std::vector<std::string> RegexLiterals(const Regex& regex) {
  Strings literals = LiteralsOf(ParseRegex(regex.pattern(), {}).root).strings;
  if (Shortest(literals) == 0) return {};
  // A literal is needless if a shorter one, which sorts before it, is its start.
  std::ranges::sort(literals);
  Strings needed;
  for (std::string& literal : literals) {
    if (needed.empty() || !literal.starts_with(needed.back())) needed.push_back(std::move(literal));
  }
  return needed;
}

}  // namespace weir
