#include "core/types/jsonb.h"

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "core/limits.h"
#include "core/types/json/builder.h"

namespace weir {
namespace {

class JsonbTest : public testing::Test {
 protected:
  RowState StateOf(Text text) { return ParseJsonb(text, arena_).state(); }
  Jsonb Parse(Text text) {
    const RowResult<Jsonb> value = ParseJsonb(text, arena_);
    EXPECT_TRUE(value) << text;
    return value ? *value : *ParseJsonb("null", arena_);
  }
  std::string Reprint(Text text) {
    std::string out;
    AppendText(Parse(text), out);
    return out;
  }
  std::string Identity(Text text) {
    std::string out;
    AppendIdentity(Parse(text), out);
    return out;
  }

  Arena arena_;
};

TEST_F(JsonbTest, OrdersKeysAndKeepsTheLastDuplicate) {
  constexpr Text kText = R"( {"bb":1, "c":[true,null,{}], "a":0, "\u0061":"\u00e9\n"} )";
  EXPECT_EQ(Reprint(kText), R"({"a": "é\n", "c": [true, null, {}], "bb": 1})");
  std::string compact;
  AppendJson(Parse(kText), compact);
  EXPECT_EQ(compact, R"({"a":"é\n","c":[true,null,{}],"bb":1})");
}

TEST_F(JsonbTest, NumbersKeepEveryDigit) {
  EXPECT_EQ(Reprint("[-0, -0.0, 1.50E+1, 12e-4, 0e3, 0.0e-2, -0.5e1]"),
            "[0, 0.0, 15.0, 0.0012, 0, 0.000, -5]");
  const std::string many_digits = std::string(60, '7') + ".10";
  EXPECT_EQ(Reprint(many_digits), many_digits);
  EXPECT_EQ(Reprint("1e400"), "1" + std::string(400, '0'));
  EXPECT_EQ(StateOf("1e1001"), RowState::kOverflow);
  EXPECT_EQ(StateOf("1e-99999999999999999999"), RowState::kOverflow);
}

TEST_F(JsonbTest, ValidatesEverything) {
  for (const Text text : {"",
                          " ",
                          "1 2",
                          "1,2",
                          "1],[2",
                          "1]",
                          "[1",
                          "[1,]",
                          "[1}",
                          "{}}",
                          R"({"a"})",
                          R"({"a":1,})",
                          "{a:1}",
                          "01",
                          "1.",
                          "-",
                          "1e",
                          "2x",
                          "+1",
                          "NaN",
                          "tru",
                          "truex",
                          "[nul]",
                          R"("open)",
                          R"("\x")",
                          R"("\ud800")",
                          R"("\udc00")",
                          R"("\u0000")",
                          R"({"\u0000":1})",
                          "\"\xFF\"",
                          "\"\t\""}) {
    EXPECT_EQ(StateOf(text), RowState::kInvalidJson) << text;
  }
  EXPECT_EQ(Reprint(R"("\\u0000")"), R"("\\u0000")");
}

TEST_F(JsonbTest, LimitsDepthOfParsedAndOfBuiltValues) {
  const auto nested = [](size_t depth) {
    return std::string(depth, '[') + std::string(depth, ']');
  };
  EXPECT_EQ(Reprint(nested(kMaxJsonDepth)), nested(kMaxJsonDepth));
  EXPECT_EQ(StateOf(nested(kMaxJsonDepth + 1)), RowState::kJsonTooDeep);
  EXPECT_EQ(StateOf(nested(100'000)), RowState::kJsonTooDeep);

  JsonbBuilder builder;
  builder.BeginArray();
  builder.Add(Parse(nested(kMaxJsonDepth)));
  builder.End();
  EXPECT_EQ(builder.Finish(arena_).state(), RowState::kJsonTooDeep);
  builder.AddString(std::string(kMaxValueBytes, 'x'));
  EXPECT_EQ(builder.Finish(arena_).state(), RowState::kValueTooLarge);
}

TEST_F(JsonbTest, FindsMembersWithOffsetsOfEveryWidth) {
  for (const int count : {1, 20, 100, 10'000}) {
    std::string text = "{";
    for (int i = count; i-- > 0;)
      text += "\"k" + std::to_string(i) + "\":" + std::to_string(i) + ",";
    text.back() = '}';
    const Jsonb object = Parse(text);
    for (int i = 0; i < count; ++i) {
      ASSERT_EQ(NumberOf(FindMember(object, "k" + std::to_string(i)).value()), std::to_string(i));
    }
    EXPECT_FALSE(FindMember(object, "k"));
  }
}

TEST_F(JsonbTest, SortsAsPostgresDoes) {
  const std::vector<Text> ascending = {"[]",
                                       "null",
                                       R"("")",
                                       R"("aa")",
                                       R"("b")",
                                       "-10",
                                       "-9.5",
                                       "-9",
                                       "0",
                                       "0.05",
                                       "0.5",
                                       "9",
                                       "10",
                                       "false",
                                       "true",
                                       "[null]",
                                       "[[]]",
                                       "[0,0]",
                                       "{}",
                                       R"({"aa":1})",
                                       R"({"b":0})",
                                       R"({"b":1})",
                                       R"({"a":0,"b":0})"};
  for (size_t i = 0; i < ascending.size(); ++i) {
    for (size_t j = 0; j < ascending.size(); ++j) {
      EXPECT_EQ(Compare(Parse(ascending[i]), Parse(ascending[j])) < 0, i < j) << i << " " << j;
      EXPECT_EQ(Identity(ascending[i]) == Identity(ascending[j]), i == j) << i << " " << j;
    }
  }
  EXPECT_EQ(Identity(R"({"a":1.0,"b":1e2})"), Identity(R"({"b":0,"b":100,"a":1})"));
}

}  // namespace
}  // namespace weir
