#include "core/types/patterns/re2_syntax.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <iterator>
#include <mutex>

#include "core/limits.h"

namespace weir {
namespace {

using Kind = RegexNode::Kind;
using Preference = RegexNode::Preference;
using Ranges = std::vector<CharacterRange>;

constexpr size_t kMaxSyntaxBytes = 16 * kMaxRegexBytes;

template <typename Predicate>
Ranges CharactersWhere(char32_t last, Predicate holds) {
  Ranges ranges;
  for (char32_t c = 0; c <= last; ++c) {
    if (!holds(c)) continue;
    if (ranges.empty() || ranges.back().last + 1 != c) ranges.push_back({c, c});
    ranges.back().last = c;
  }
  return ranges;
}

const Ranges& MembersOf(RegexNode::Class group, bool wide) {
  struct Table {
    std::once_flag filled;
    Ranges ranges;
  };
  constexpr size_t kClasses = static_cast<size_t>(CharacterClass::kWord) + 1;
  static std::array<std::array<std::array<Table, 2>, 2>, kClasses> tables;
  Table& table = tables[static_cast<size_t>(group.name)][group.negated ? 1 : 0][wide ? 1 : 0];
  std::call_once(table.filled, [&] {
    table.ranges = CharactersWhere(wide ? kMaxCharacter : 0x7F, [group](char32_t c) {
      return IsIn(group.name, c) != group.negated;
    });
  });
  return table.ranges;
}

class Writer {
 public:
  Writer(const RegexTree& tree, bool wide_classes) : tree_(tree), wide_classes_(wide_classes) {}

  std::string Write() {
    Write(tree_.root, Preference::kNone);
    return std::move(out_);
  }

 private:
  // x{1,1}? makes all of x prefer short matches, whatever its parts say: that is `imposed`.
  void Write(const RegexNode& node, Preference imposed) {
    // In the order of Kind, from kTextStart.
    constexpr auto kEdges = std::to_array<Text>(
        {"\\A", "\\z", "(?m:^)", "(?m:$)", "(?m:^)\\b", "(?m:$)\\b", "\\b", "\\B"});
    switch (node.kind) {
      case Kind::kSet:
        if (tree_.has_word_edges) out_ += ".\\x00";
        WriteSet(node);
        if (tree_.has_word_edges) out_ += '.';
        break;
      case Kind::kRepetition:
        WriteRepetition(node, imposed);
        break;
      case Kind::kSequence:
      case Kind::kAlternation:
      case Kind::kCapture:
        out_ += node.kind == Kind::kCapture ? "(" : "(?:";
        for (const RegexNode& child : node.children) {
          if (node.kind == Kind::kAlternation && &child != node.children.data()) out_ += '|';
          Write(child, imposed);
        }
        out_ += ')';
        break;
      default:
        out_ += kEdges[static_cast<size_t>(node.kind) - static_cast<size_t>(Kind::kTextStart)];
    }
  }

  void WriteRepetition(const RegexNode& node, Preference imposed) {
    const Preference preference = imposed == Preference::kNone ? node.preference : imposed;
    const bool once = node.least == 1 && node.most == 1;
    out_ += "(?:";
    Write(node.children[0],
          once && preference != node.children[0].preference ? preference : imposed);
    out_ += ')';
    if (node.most == RegexNode::kUnbounded && node.least <= 1) {
      out_ += node.least == 0 ? '*' : '+';
    } else if (node.most == RegexNode::kUnbounded) {
      out_ += fmt::format("{{{},}}", node.least);
    } else {
      out_ += fmt::format("{{{},{}}}", node.least, node.most);
    }
    if (preference == Preference::kShortest) out_ += '?';
  }

  void WriteSet(const RegexNode& set) {
    if (set.ranges.empty() && set.classes.empty()) {
      out_ += '.';
      return;
    }
    out_ += set.negated ? "[^" : "[";
    for (const CharacterRange range : set.ranges) {
      WriteRange(range);
      if (tree_.ignore_case) WriteOtherCases(range);
    }
    for (RegexNode::Class group : set.classes) {
      const bool cased =
          group.name == CharacterClass::kLower || group.name == CharacterClass::kUpper;
      if (cased && tree_.ignore_case) group.name = CharacterClass::kAlpha;
      for (const CharacterRange range : MembersOf(group, wide_classes_)) WriteRange(range);
    }
    out_ += ']';
  }

  // PostgreSQL's rule, which is narrower than RE2's: s does not match the long s.
  void WriteOtherCases(CharacterRange range) {
    const auto write = [&](char32_t c) {
      for (const char32_t other : {ToLower(c), ToUpper(c)}) {
        if (other < range.first || other > range.last) WriteRange({other, other});
      }
    };
    if (range.last - range.first < 0x80) {
      for (char32_t c = range.first; c <= range.last; ++c) write(c);
      return;
    }
    static const Ranges cased =
        CharactersWhere(kMaxCharacter, [](char32_t c) { return ToLower(c) != ToUpper(c); });
    for (const auto [first, last] : cased) {
      for (char32_t c = std::max(first, range.first); c <= std::min(last, range.last); ++c)
        write(c);
    }
  }

  void WriteRange(CharacterRange range) {
    if (out_.size() > kMaxSyntaxBytes) throw InvalidRegex("it is too complex");
    WriteCharacter(range.first);
    if (range.last == range.first) return;
    out_ += '-';
    WriteCharacter(range.last);
  }

  void WriteCharacter(char32_t c) {
    if (c >= ' ' && c < 0x7F) {
      if (!IsIn(CharacterClass::kWord, c)) out_ += '\\';
      out_ += static_cast<char>(c);
    } else {
      fmt::format_to(std::back_inserter(out_), "\\x{{{:x}}}", static_cast<uint32_t>(c));
    }
  }

  const RegexTree& tree_;
  bool wide_classes_;
  std::string out_;
};

}  // namespace

std::string ToRe2Syntax(const RegexTree& tree, bool wide_classes) {
  return Writer(tree, wide_classes).Write();
}

std::string FrameCharacters(Text text) {
  std::string framed;
  framed.reserve(text.size() * (kFrameBytes + 1));
  while (!text.empty()) {
    const char* start = text.data();
    const char mark = IsIn(CharacterClass::kWord, TakeCharacter(text)) ? 'w' : '\n';
    framed.append({mark, '\0'}).append(start, text.data()).push_back(mark);
  }
  return framed;
}

}  // namespace weir
