#include <optional>
#include <vector>

#include "core/functions/families.h"
#include "core/functions/text/text_builder.h"
#include "core/types/array.h"
#include "core/types/ascii.h"
#include "core/types/regex.h"

namespace weir {
namespace {

// The optional arguments, which are in the same order for each function that has them.
struct Request {
  int32_t start = 1;
  int32_t occurrence = 1;
  Text flags;
  int32_t group = 0;
};

// A search as a request asks for it, stopped just before the wanted occurrence.
class Search {
 public:
  Search(Text text, const Regex& regex, const Request& request, bool captures) {
    RegexFlags flags;
    if (request.start < 1 || request.occurrence < 1 || request.group < 0 ||
        !std::ranges::all_of(request.flags, [&](char letter) { return flags.Set(letter); })) {
      failure_ = RowState::kInvalidArgument;
      return;
    }
    const Text skipped = FirstCharacters(text, request.start - 1);
    search_.emplace(regex, flags, text, skipped.size(), captures);
    if (!search_->valid()) failure_ = RowState::kInvalidRegex;
    ended_ = failure_ || std::cmp_less(CountCharacters(skipped), request.start - 1);
    for (int32_t i = 1; i < request.occurrence && Next(); ++i) continue;
  }

  std::optional<RowState> failure() const { return failure_; }
  bool Next() {
    ended_ = ended_ || !search_->Next();
    return !ended_;
  }
  const RegexSearch* operator->() const { return &*search_; }

 private:
  std::optional<RegexSearch> search_;
  std::optional<RowState> failure_;
  bool ended_ = true;
};

RowResult<ArrayOf<Text>> TextArray(const std::vector<Datum>& elements, Arena& arena) {
  size_t bytes = 0;
  for (const Datum& element : elements) bytes += sizeof(uint32_t) + element.bytes().size();
  if (bytes > kMaxValueBytes) return RowState::kValueTooLarge;
  return ArrayOf<Text>{MakeArray(TypeId::kText, elements, arena)};
}

template <typename... Flags>
RowResult<bool> Like(Text text, const Regex* regex, Flags... flags) {
  Search search(text, *regex, {.flags = Text(flags...)}, false);
  if (search.failure()) return *search.failure();
  return search.Next();
}

template <typename... Flags>
RowResult<ArrayOf<Text>> Match(Arena& arena, Text text, const Regex* regex, Flags... flags) {
  Search search(text, *regex, {.flags = Text(flags...)}, true);
  if (!search.Next()) return search.failure().value_or(RowState::kNull);
  std::vector<Datum> groups;
  for (size_t i = std::min<size_t>(search->captures(), 1); i <= search->captures(); ++i) {
    const std::optional<Text> group = search->group(i);
    groups.push_back(group ? Datum::Of(*group) : Datum::Null(TypeId::kText));
  }
  return TextArray(groups, arena);
}

template <typename... Flags>
RowResult<ArrayOf<Text>> Split(Arena& arena, Text text, const Regex* regex, Flags... flags) {
  Search search(text, *regex, {.flags = Text(flags...)}, false);
  if (search.failure()) return *search.failure();
  std::vector<Datum> fields;
  const char* start = text.begin();
  while (!text.empty() && fields.size() * sizeof(uint32_t) <= kMaxValueBytes && search.Next()) {
    // An empty match splits nothing at either end, or straight after another match.
    const Text match = search->match();
    if (match.begin() == text.end() || match.end() == start) continue;
    fields.push_back(Datum::Of(Text(start, match.begin())));
    start = match.end();
  }
  fields.push_back(Datum::Of(Text(start, text.end())));
  return TextArray(fields, arena);
}

template <typename... Flags>
RowResult<int32_t> CountFrom(Text text, const Regex* regex, int32_t start, Flags... flags) {
  Search search(text, *regex, {.start = start, .flags = Text(flags...)}, false);
  if (search.failure()) return *search.failure();
  int32_t count = 0;
  while (search.Next()) ++count;
  return count;
}

RowResult<int32_t> Count(Text text, const Regex* regex) { return CountFrom(text, regex, 1); }

template <typename... Optional>
RowResult<Text> Substr(Text text, const Regex* regex, Optional... optional) {
  const Request request{optional...};
  Search search(text, *regex, request, request.group > 0);
  if (!search.Next()) return search.failure().value_or(RowState::kNull);
  // With no groups in the pattern, group 1 is the whole match.
  const std::optional<Text> part =
      search->group(request.group == 1 && search->captures() == 0 ? 0 : request.group);
  return part ? RowResult<Text>(*part) : std::nullopt;
}

void Expand(Text replacement, const Search& search, TextBuilder& out) {
  for (size_t at = replacement.find('\\'); at != Text::npos && at + 1 < replacement.size();
       at = replacement.find('\\')) {
    out.Append(replacement.substr(0, at));
    const char next = replacement[at + 1];
    if (next == '&' || (IsDigit(next) && next != '0')) {
      out.Append(search->group(next == '&' ? 0 : next - '0').value_or(""));
    } else {
      out.Append(replacement.substr(at, next == '\\' ? 1 : 2));
    }
    replacement.remove_prefix(at + 2);
  }
  out.Append(replacement);
}

// An occurrence of 0 means all of them, and overrides the flag g.
template <typename... Flags>
RowResult<Text> ReplaceNth(Arena& arena, Text text, const Regex* regex, Text replacement,
                           int32_t start, int32_t occurrence, Flags... flags) {
  std::string letters{Text(flags...)};
  std::erase(letters, 'g');
  Search search(text, *regex, {start, occurrence == 0 ? 1 : occurrence, letters},
                replacement.find('\\') != Text::npos);
  if (!search.Next()) return search.failure() ? RowResult<Text>(*search.failure()) : text;
  TextBuilder result;
  if (text.empty()) text = search->match();  // The same text, at the address that matches view.
  const char* copied = text.begin();
  do {
    result.Append({copied, search->match().begin()});
    Expand(replacement, search, result);
    copied = search->match().end();
  } while (occurrence == 0 && !result.too_large() && search.Next());
  result.Append({copied, text.end()});
  return result.Finish(arena);
}

template <typename... Start>
RowResult<Text> ReplaceFirst(Arena& arena, Text text, const Regex* regex, Text replacement,
                             Start... start) {
  return ReplaceNth(arena, text, regex, replacement, Request{start...}.start, 1);
}

RowResult<Text> Replace(Arena& arena, Text text, const Regex* regex, Text replacement, Text flags) {
  return ReplaceNth(arena, text, regex, replacement, 1, flags.find('g') == Text::npos ? 1 : 0,
                    flags);
}

}  // namespace

void AddRegexFunctions(Registry& registry) {
  registry.BeginSection("Patterns");
  registry.Add<Like<>>({"regexp_like",
                        "`~` with flags: `i` ignores case, `n` makes newlines end lines, and `x` "
                        "ignores white space in the pattern.",
                        "regexp_like('Error', '^e', 'i')", "t"});
  registry.Add<Like<Text>>({"regexp_like"});
  registry.Add<Match<>>({"regexp_match", "The groups of the first match, or NULL. Takes flags.",
                         "regexp_match('k=42', '(\\w+)=(\\d+)')", "{k,42}"});
  registry.Add<Match<Text>>({"regexp_match"});
  registry.Add<Split<>>({"regexp_split_to_array", "The texts between matches. Takes flags.",
                         "regexp_split_to_array('a, b,c', ',\\s*')", "{a,b,c}"});
  registry.Add<Split<Text>>({"regexp_split_to_array"});
  registry.Add<Count>({"regexp_count", "The number of matches. Takes a start and flags.",
                       "regexp_count('a1b22', '\\d+')", "2"});
  registry.Add<CountFrom<>>({"regexp_count"});
  registry.Add<CountFrom<Text>>({"regexp_count"});

  registry.Add<Substr<>>(
      {"regexp_substr", "The text of a match. Takes a start, which occurrence, flags and a group.",
       "regexp_substr('a1b22', '\\d+', 1, 2)", "22"});
  registry.Add<Substr<int32_t>>({"regexp_substr"});
  registry.Add<Substr<int32_t, int32_t>>({"regexp_substr"});
  registry.Add<Substr<int32_t, int32_t, Text>>({"regexp_substr"});
  registry.Add<Substr<int32_t, int32_t, Text, int32_t>>({"regexp_substr"});

  registry.Add<ReplaceFirst<>>(
      {"regexp_replace",
       "Replaces the first match, or with the flag `g` each one. In the replacement, `\\1` is a "
       "group and `\\&` the match. Also takes a start, which occurrence (0 for all) and flags.",
       "regexp_replace('a1b22', '(\\d+)', '<\\1>', 'g')", "a<1>b<22>"});
  registry.Add<Replace>({"regexp_replace"});
  registry.Add<ReplaceFirst<int32_t>>({"regexp_replace"});
  registry.Add<ReplaceNth<>>({"regexp_replace"});
  registry.Add<ReplaceNth<Text>>({"regexp_replace"});
}

}  // namespace weir
