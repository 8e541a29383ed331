#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <thread>

#include "core/limits.h"
#include "core/types/pattern_literals.h"
#include "core/types/patterns/like.h"
#include "core/types/regex.h"
#include "tests/support/random_values.h"

namespace weir {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::ThrowsMessage;

// The definition of LIKE, with no care for time.
bool SlowLike(Text text, Text pattern) {
  if (pattern.empty()) return text.empty();
  if (pattern[0] == '%' && SlowLike(text, pattern.substr(1))) return true;
  if (text.empty() || pattern == "\\") return false;
  const char32_t c = TakeCharacter(text);
  if (pattern[0] == '%') return SlowLike(text, pattern);
  if (pattern[0] == '_') return SlowLike(text, pattern.substr(1));
  if (pattern[0] == '\\') pattern.remove_prefix(1);
  return TakeCharacter(pattern) == c && SlowLike(text, pattern);
}

std::vector<Text> AllMatches(Text pattern, Text text) {
  const Regex regex(pattern);
  std::vector<Text> matches;
  for (RegexSearch search(regex, {}, text, 0, false); search.Next();) {
    matches.push_back(search.match());
  }
  return matches;
}

TEST(Like, AgreesWithItsDefinition) {
  RandomValues random(1);
  for (int i = 0; i < 50'000; ++i) {
    const std::string text = random.Value(TypeId::kText);
    const std::string pattern = random.LikePattern();
    ASSERT_EQ(*Like(text, pattern), SlowLike(text, pattern)) << text << " LIKE " << pattern;
  }
}

TEST(Like, DoesNotBacktrackAcrossPercentSigns) {
  std::string pattern;
  for (int i = 0; i < 1000; ++i) pattern += "%a_";
  EXPECT_FALSE(*Like(std::string(100'000, 'a'), pattern + "%b"));
}

TEST(Like, FailsOnlyOnReachingADanglingEscape) {
  EXPECT_EQ(Like("ab", "a\\").state(), RowState::kInvalidEscape);
  EXPECT_EQ(Like("xb", "a\\").state(), RowState::kValue);
}

TEST(Regex, ReadsPostgresSyntax) {
  EXPECT_THAT(AllMatches("a.b", "a\nb"), ElementsAre("a\nb"));
  EXPECT_THAT(AllMatches("\\b", "a\b"), ElementsAre("\b"));
  EXPECT_THAT(AllMatches("\\w+", "déjà vu"), ElementsAre("déjà", "vu"));
  EXPECT_THAT(AllMatches("(?i)[à-é]+", "xÉÀ"), ElementsAre("ÉÀ"));
  EXPECT_THAT(AllMatches("(?n)^.+$", "a\nb"), ElementsAre("a", "b"));
  EXPECT_THAT(AllMatches("(?x) a b # comment", "ab"), ElementsAre("ab"));
  EXPECT_THAT(AllMatches("[]{]x{", "]x{"), ElementsAre("]x{"));
}

TEST(Regex, WordEdgesKnowUnicodeAndTheirSide) {
  EXPECT_THAT(AllMatches("\\ycaf\\y", "café caf"), ElementsAre("caf"));
  EXPECT_THAT(AllMatches("\\m.", "été, là"), ElementsAre("é", "l"));
  EXPECT_THAT(AllMatches(".\\M", "été, là"), ElementsAre("é", "à"));
  EXPECT_EQ(AllMatches("\\y", "é b").size(), 4);
}

TEST(Regex, TheFirstQuantifierChoosesTheLongestOrTheShortestMatch) {
  EXPECT_THAT(AllMatches("a|ab", "ab"), ElementsAre("ab"));
  EXPECT_THAT(AllMatches("a.*?\\d+", "ab123"), ElementsAre("ab1"));
}

TEST(Regex, SaysWhyItRefusesAPattern) {
  const std::pair<std::string, std::string> refusals[] = {
      {"(a)\\1", "back-references"},
      {"a(?=b)", "look-ahead"},
      {"(a", "has no )"},
      {"a{256}", "over 255"},
      {"((a{200}){200}){200}", "too complex"},
      {std::string(kMaxRegexDepth + 1, '('), "nested"},
      {std::string(kMaxRegexBytes + 1, 'a'), "longer"}};
  for (const auto& refusal : refusals) {
    EXPECT_THAT([&] { return Regex(refusal.first).pattern().size(); },
                ThrowsMessage<Error>(HasSubstr(refusal.second)));
  }
}

TEST(Regex, APatternFromARowOutlivesTheCache) {
  Arena arena;
  const Regex* first = *Regex::Cached("^a", arena);
  for (int i = 0; i < 1000; ++i) ASSERT_TRUE(Regex::Cached(std::to_string(i), arena));
  EXPECT_TRUE(*first->Matches("ab"));
  for (int i = 0; i < 2; ++i) EXPECT_EQ(Regex::Cached("(", arena).state(), RowState::kInvalidRegex);
}

TEST(Regex, ThreadsMayCompileVariantsAtOnce) {
  const Regex regex("^x\\w$");
  std::atomic<int> right = 0;
  {
    std::vector<std::jthread> threads(8);
    for (size_t i = 0; i < threads.size(); ++i) {
      threads[i] = std::jthread([&, i] {
        const bool ignore_case = i % 2 == 0;
        if (*regex.Matches(i < 4 ? "Xé" : "Xe", {ignore_case}) == ignore_case) ++right;
      });
    }
  }
  EXPECT_EQ(right, 8);
}

TEST(PatternLiterals, EveryCharacterFoldsLikeItsOtherCases) {
  for (char32_t c = 1; c <= kMaxCharacter; ++c) {
    if (FoldCharacter(ToLower(c)) != FoldCharacter(c) ||
        FoldCharacter(ToUpper(c)) != FoldCharacter(c)) {
      FAIL() << static_cast<uint32_t>(c);
    }
  }
  Arena arena;
  EXPECT_EQ(FoldCase("@AZ[`az{ Disk FULL", arena), "@az[`az{ disk full");
  EXPECT_EQ(FoldCase("İſΣς ȺȺȺ", arena), "isσσ ⱥⱥⱥ");
}

TEST(PatternLiterals, AreFewAndLong) {
  EXPECT_THAT(LikeLiterals("%Disk_100\\%%"), ElementsAre("disk", "100%"));
  EXPECT_THAT(LikeLiterals("%_"), IsEmpty());
  EXPECT_THAT(LikeLiterals("a\\"), IsEmpty());
  EXPECT_THAT(RegexLiterals(Regex("word [a-m]+")), ElementsAre("word "));
  EXPECT_THAT(RegexLiterals(Regex("^\\d+ (Warn|error)s?")), ElementsAre(" error", " warn"));
  EXPECT_THAT(RegexLiterals(Regex("a.*\\ytimeout")), ElementsAre("timeout"));
  EXPECT_THAT(RegexLiterals(Regex("abc|\\d")), IsEmpty());
  EXPECT_THAT(RegexLiterals(Regex("(abc)*")), IsEmpty());
}

TEST(PatternLiterals, EveryLikeMatchHasThemAll) {
  RandomValues random(1);
  Arena arena;
  int checked = 0;
  for (int i = 0; i < 50'000; ++i) {
    const std::string text = random.Value(TypeId::kText);
    const std::string pattern = random.LikePattern();
    if (!*LikeIgnoringCase(text, pattern)) continue;
    for (const std::string& literal : LikeLiterals(pattern)) {
      ASSERT_NE(FoldCase(text, arena).find(literal), Text::npos) << text << " LIKE " << pattern;
      ++checked;
    }
  }
  EXPECT_GT(checked, 100);
}

TEST(PatternLiterals, EveryRegexMatchHasOne) {
  RandomValues random(1);
  int checked = 0;
  for (int i = 0; i < 600; ++i) {
    Arena arena;
    const RowResult<const Regex*> regex = Regex::Cached(random.Value(TypeId::kRegex), arena);
    const auto literals = regex ? RegexLiterals(**regex) : std::vector<std::string>();
    for (int j = 0; j < 200 && !literals.empty(); ++j) {
      const std::string text = random.Value(TypeId::kText);
      if (!*(*regex)->Matches(text, {.ignore_case = j % 2 == 0})) continue;
      const Text folded = FoldCase(text, arena);
      ASSERT_TRUE(
          std::ranges::any_of(literals, [&](Text s) { return folded.find(s) != Text::npos; }))
          << text << " ~ " << (*regex)->pattern();
      ++checked;
    }
  }
  EXPECT_GT(checked, 1000);
}

}  // namespace
}  // namespace weir
