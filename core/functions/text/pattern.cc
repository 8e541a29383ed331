#include <string>

#include "core/functions/families.h"
#include "core/types/patterns/like.h"
#include "core/types/regex.h"
#include "core/types/text.h"

namespace weir {
namespace {

RowResult<bool> Matches(Text text, const Regex* regex) { return regex->Matches(text); }
RowResult<bool> MatchesIgnoringCase(Text text, const Regex* regex) {
  return regex->Matches(text, {.ignore_case = true});
}

template <auto kTest, typename Pattern>
RowResult<bool> Not(Text text, Pattern pattern) {
  const RowResult<bool> matched = kTest(text, pattern);
  return matched ? !*matched : matched;
}

// Rewrites a LIKE pattern to have \ as its escape.
RowResult<Text> LikeEscape(Arena& arena, Text pattern, Text escape) {
  if (CountCharacters(escape) > 1) return RowState::kInvalidEscape;
  if (escape == "\\") return pattern;
  std::string result;
  for (bool escaped = false; !pattern.empty();) {
    const Text c = FirstCharacters(pattern, 1);
    pattern.remove_prefix(c.size());
    const bool escapes = c == escape && !escaped;
    if (escapes || (c == "\\" && !escaped)) result += '\\';
    if (!escapes) result += c;
    escaped = escapes;
  }
  return KeepText(result, arena);
}

// Follows brackets, such as [^]a[:digit:]], inside which SIMILAR TO means what a regex does.
class Brackets {
 public:
  bool open() const { return depth_ > 0; }
  void Open() {
    depth_ = 1;
    place_ = Place::kFirst;
  }
  void ReadEscaped() { place_ = Place::kLater; }
  void Read(char c) {
    if (c == '[') ++depth_;
    if (c == ']' && place_ == Place::kLater) --depth_;
    place_ = c == '^' && place_ == Place::kFirst ? Place::kAfterCaret : Place::kLater;
  }

 private:
  enum class Place : uint8_t { kFirst, kAfterCaret, kLater };

  int depth_ = 0;
  Place place_ = Place::kFirst;
};

Text SimilarToRegex(Text c) {
  constexpr std::pair<Text, Text> kChanges[] = {{"%", ".*"},    {"_", "."},   {"(", "(?:"},
                                                {"\\", "\\\\"}, {".", "\\."}, {"^", "\\^"},
                                                {"$", "\\$"}};
  const auto* change = std::ranges::find(kChanges, c, &std::pair<Text, Text>::first);
  return change == std::end(kChanges) ? c : change->second;
}

// Two escaped double quotes mark the part that substring() returns. What precedes it is as short
// as it can be, and the part itself as long.
RowResult<Text> SimilarEscape(Arena& arena, Text pattern, Text escape) {
  if (CountCharacters(escape) > 1) return RowState::kInvalidEscape;
  std::string result = "^(?:";
  Brackets brackets;
  int quotes = 0;
  for (bool escaped = false; !pattern.empty();) {
    const Text c = FirstCharacters(pattern, 1);
    pattern.remove_prefix(c.size());
    if (escaped && c == "\"" && !brackets.open()) {
      if (++quotes > 2) return RowState::kInvalidEscape;
      result += quotes == 1 ? "){1,1}?(" : "){1,1}(?:";
    } else if (escaped) {
      result.append("\\").append(c);
      brackets.ReadEscaped();
    } else if (c != escape && brackets.open()) {
      result += c == "\\" ? "\\\\" : c;
      brackets.Read(c[0]);
    } else if (c != escape) {
      result += SimilarToRegex(c);
      if (c == "[") brackets.Open();
    }
    escaped = !escaped && c == escape;
  }
  return KeepText(result + ")$", arena);
}

RowResult<Text> SimilarWithBackslash(Arena& arena, Text pattern) {
  return SimilarEscape(arena, pattern, "\\");
}

RowResult<Text> RegexSubstring(Text text, const Regex* regex) {
  RegexSearch search(*regex, {}, text, 0, true);
  if (!search.valid()) return RowState::kInvalidRegex;
  if (!search.Next()) return std::nullopt;
  const std::optional<Text> part = search.group(search.captures() > 0 ? 1 : 0);
  return part ? RowResult<Text>(*part) : std::nullopt;
}

RowResult<Text> SimilarSubstring(Arena& arena, Text text, Text pattern, Text escape) {
  const RowResult<Text> translated = SimilarEscape(arena, pattern, escape);
  if (!translated) return translated;
  const RowResult<const Regex*> regex = Regex::Cached(*translated, arena);
  return regex ? RegexSubstring(text, *regex) : regex.state();
}

}  // namespace

void AddPatternFunctions(Registry& registry) {
  registry.BeginSection("Patterns");
  registry.Add<Like>({"~~",
                      "`LIKE`: whether the whole text fits a pattern in which `%` is any text, `_` "
                      "is any character and `\\` quotes the next one.",
                      "'disk full' LIKE 'd_sk%'", "t"});
  registry.Add<Not<Like, Text>>({"!~~", "`NOT LIKE`.", "'disk' NOT LIKE 'D%'", "t"});
  registry.Add<LikeIgnoringCase>({"~~*", "`ILIKE`: `LIKE` in any case.", "'Été' ILIKE 'é%'", "t"});
  registry.Add<Not<LikeIgnoringCase, Text>>({"!~~*", "`NOT ILIKE`.", "'a' NOT ILIKE 'A'", "f"});
  registry.Add<LikeEscape>({"like_escape", "What `ESCAPE` does to a `LIKE` pattern.",
                            "'5%' LIKE '5!%' ESCAPE '!'", "t"});
  registry.Add<SimilarEscape>({"similar_to_escape",
                               "The regular expression that `SIMILAR TO` uses for a pattern.",
                               "'abc' SIMILAR TO '(a|b)+_'", "t"});
  registry.Add<SimilarWithBackslash>({"similar_to_escape"});

  registry.Add<Matches>({"~", "Whether a regular expression matches anywhere in the text.",
                         "'error 42' ~ '\\d+$'", "t"});
  registry.Add<Not<Matches, const Regex*>>({"!~", "The opposite of `~`.", "'a' !~ 'A'", "t"});
  registry.Add<MatchesIgnoringCase>({"~*", "`~` in any case.", "'Error' ~* '^err'", "t"});
  registry.Add<Not<MatchesIgnoringCase, const Regex*>>(
      {"!~*", "The opposite of `~*`.", "'a' !~* 'A'", "f"});
  registry.Add<RegexSubstring>({"substring",
                                "What a regular expression's first group matches, or if it has "
                                "none the whole match.",
                                "substring('id=42;' FROM 'id=(\\d+)')", "42"});
  registry.Add<SimilarSubstring>(
      {"substring", "What a `SIMILAR TO` pattern matches between its two escaped double quotes.",
       "substring('stream' SIMILAR 's#\"%e#\"%' ESCAPE '#')", "tre"});
}

}  // namespace weir
