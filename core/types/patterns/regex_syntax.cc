#include "core/types/patterns/regex_syntax.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>
#include <utility>

#include "core/limits.h"
#include "core/row_result.h"
#include "core/types/ascii.h"
#include "core/types/patterns/regex_reader.h"

namespace weir {
namespace {

using Kind = RegexNode::Kind;
using Preference = RegexNode::Preference;

RegexNode Character(char32_t c) { return {.kind = Kind::kSet, .ranges = {{c, c}}}; }

RegexNode Wrap(Kind kind, RegexNode child) {
  RegexNode node{.kind = kind, .preference = child.preference};
  node.children.push_back(std::move(child));
  return node;
}

class Parser {
 public:
  Parser(Text pattern, RegexFlags flags) : in_(pattern), flags_(flags) {}

  RegexTree Parse() {
    ReadOptions();
    if (flags_.literal) {
      while (!in_.done()) tree_.root.children.push_back(Character(in_.Next()));
    } else {
      tree_.root = Alternation(0);
    }
    if (!in_.done()) throw InvalidRegex("a ) has no (");
    if (has_line_edges_ && tree_.has_word_edges) {
      throw InvalidRegex("word edges are not supported together with ^ or $ at newlines");
    }
    tree_.ignore_case = flags_.ignore_case;
    return std::move(tree_);
  }

 private:
  void ReadOptions() {
    if (flags_.literal || in_.Take("***=")) {
      flags_.literal = true;
      return;
    }
    in_.Take("***:");
    const Text rest = in_.rest();
    if (!rest.starts_with("(?") || rest.size() < 3 || LowerAscii(rest[2]) < 'a') return;
    in_.Take("(?");
    for (const char letter : in_.Until(")")) {
      if (!flags_.Set(letter)) throw InvalidRegex("an option is unknown or not supported");
    }
  }

  void SkipComments() {
    while (!in_.done()) {
      if (in_.Take("(?#")) {
        while (!in_.done() && in_.Next() != ')') continue;
      } else if (flags_.expanded && in_.Take("#")) {
        while (!in_.done() && in_.Next() != '\n') continue;
      } else if (flags_.expanded && IsSpace(in_.rest()[0])) {
        in_.Next();
      } else {
        return;
      }
    }
  }

  RegexNode Alternation(size_t depth) {
    if (depth > kMaxRegexDepth) {
      throw InvalidRegex(fmt::format("it is nested more than {} deep", kMaxRegexDepth));
    }
    RegexNode first = Sequence(depth);
    if (!in_.At("|")) return first;
    RegexNode node = Wrap(Kind::kAlternation, std::move(first));
    node.preference = Preference::kLongest;
    while (in_.Take("|")) node.children.push_back(Sequence(depth));
    return node;
  }

  RegexNode Sequence(size_t depth) {
    RegexNode node;
    for (SkipComments(); !in_.done() && !in_.At("|") && !in_.At(")"); SkipComments()) {
      if (const std::optional<Kind> edge = Edge()) {
        node.children.push_back({.kind = *edge});
        continue;
      }
      node.children.push_back(Repeated(Atom(depth)));
      if (node.preference == Preference::kNone) node.preference = node.children.back().preference;
    }
    return node;
  }

  std::optional<Kind> Edge() {
    constexpr std::pair<Text, Kind> kEdges[] = {
        {"^", Kind::kLineStart},       {"$", Kind::kLineEnd},       {"\\A", Kind::kTextStart},
        {"\\Z", Kind::kTextEnd},       {"\\m", Kind::kWordStart},   {"\\M", Kind::kWordEnd},
        {"[[:<:]]", Kind::kWordStart}, {"[[:>:]]", Kind::kWordEnd}, {"\\y", Kind::kWordEdge},
        {"\\Y", Kind::kNotWordEdge}};
    for (const auto& [spelling, kind] : kEdges) {
      if (!in_.Take(spelling)) continue;
      if (kind == Kind::kLineStart || kind == Kind::kLineEnd) {
        if (!flags_.anchor_at_newline) return spelling == "^" ? Kind::kTextStart : Kind::kTextEnd;
        has_line_edges_ = true;
      }
      tree_.has_word_edges |= kind >= Kind::kWordStart;
      return kind;
    }
    return std::nullopt;
  }

  bool AtBound() const { return in_.At("{") && in_.rest().size() > 1 && IsDigit(in_.rest()[1]); }

  RegexNode Atom(size_t depth) {
    if (in_.At("*") || in_.At("+") || in_.At("?") || AtBound()) {
      throw InvalidRegex("a quantifier has nothing to repeat");
    }
    if (in_.Take("(")) return Group(depth);
    RegexNode set{.kind = Kind::kSet};
    if (in_.Take(".")) {
      set.negated = true;
    } else if (in_.Take("[")) {
      in_.ReadBrackets(set);
    } else if (const std::optional<char32_t> c = in_.ReadMember(set)) {
      return Character(*c);
    }
    if (set.negated && flags_.stop_at_newline) set.ranges.push_back({'\n', '\n'});
    tree_.has_classes |= !set.classes.empty();
    return set;
  }

  RegexNode Group(size_t depth) {
    if (in_.At("?=") || in_.At("?!") || in_.At("?<=") || in_.At("?<!")) {
      throw InvalidRegex("look-ahead and look-behind are not supported");
    }
    const bool captures = !in_.Take("?:");
    if (captures) in_.CountCapture();
    RegexNode inner = Alternation(depth + 1);
    if (!in_.Take(")")) throw InvalidRegex("a ( has no )");
    return captures ? Wrap(Kind::kCapture, std::move(inner)) : std::move(inner);
  }

  RegexNode Repeated(RegexNode atom) {
    SkipComments();
    int least = 0;
    int most = RegexNode::kUnbounded;
    bool counted = false;
    if (AtBound()) {
      in_.Take("{");
      least = most = in_.ReadCount();
      counted = !in_.Take(",");
      if (!counted) most = in_.At("}") ? RegexNode::kUnbounded : in_.ReadCount();
      if (!in_.Take("}") || (most != RegexNode::kUnbounded && most < least)) {
        throw InvalidRegex("a repetition count is malformed");
      }
    } else if (in_.Take("+")) {
      least = 1;
    } else if (in_.Take("?")) {
      most = 1;
    } else if (!in_.Take("*")) {
      return atom;
    }
    RegexNode node = Wrap(Kind::kRepetition, std::move(atom));
    node.least = least;
    node.most = most;
    const bool lazy = in_.Take("?");
    if (!counted) node.preference = lazy ? Preference::kShortest : Preference::kLongest;
    if (most == 0) node.preference = Preference::kNone;
    return node;
  }

  RegexReader in_;
  RegexFlags flags_;
  RegexTree tree_;
  bool has_line_edges_ = false;
};

}  // namespace

bool RegexFlags::Set(char letter) {
  if (letter == 'c' || letter == 'i') {
    ignore_case = letter == 'i';
  } else if (letter == 't' || letter == 'x') {
    expanded = letter == 'x';
  } else if (letter == 'q') {
    literal = true;
  } else if (Text("mnpsw").find(letter) != Text::npos) {
    stop_at_newline = letter != 's' && letter != 'w';
    anchor_at_newline = letter != 's' && letter != 'p';
  } else {
    return false;
  }
  return true;
}

RegexTree ParseRegex(Text pattern, RegexFlags flags) {
  if (pattern.size() > kMaxRegexBytes) {
    throw InvalidRegex(fmt::format("it is longer than {} bytes", kMaxRegexBytes));
  }
  return Parser(pattern, flags).Parse();
}

Error InvalidRegex(const std::string& reason) {
  return {Describe(RowState::kInvalidRegex).code, "cannot use this regular expression: " + reason};
}

}  // namespace weir
