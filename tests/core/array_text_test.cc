#include "core/types/array_text.h"

#include <gtest/gtest.h>

#include <string>

namespace weir {
namespace {

class ArrayTextTest : public testing::Test {
 protected:
  RowResult<Array> Parse(Text text, TypeId element = TypeId::kText) {
    return ParseArray(text, Type::ArrayOf(element), arena_);
  }
  std::string Identity(Text text, TypeId element = TypeId::kText) {
    std::string out;
    AppendIdentity(*Parse(text, element), out);
    return out;
  }

  Arena arena_;
};

TEST_F(ArrayTextTest, QuotesAndEscapes) {
  const RowResult<Array> array = Parse(R"( { a , b c,"",null,"NULL",\,,"q\"\\" } )");
  ASSERT_TRUE(array);
  std::string text;
  AppendText(*array, text);
  EXPECT_EQ(text, R"({a,"b c","",NULL,"NULL",",","q\"\\"})");
  std::string json;
  AppendJson(*array, json);
  EXPECT_EQ(json, R"(["a","b c","",null,"NULL",",","q\"\\"])");
}

TEST_F(ArrayTextTest, RefusesMalformedText) {
  for (const Text text :
       {"", "a", "{", "{a", "{a,}", "{,a}", "{a}b", R"({"a"b})", R"({a"b"})", R"({a\)", "{{a}}"}) {
    EXPECT_EQ(Parse(text).state(), RowState::kInvalidText) << text;
  }
  EXPECT_EQ(Parse("{1,40000}", TypeId::kInt16).state(), RowState::kOverflow);
}

TEST_F(ArrayTextTest, OrderAndIdentity) {
  EXPECT_LT(Compare(*Parse("{a}"), *Parse("{a,a}")), 0);
  EXPECT_LT(Compare(*Parse("{z,z}"), *Parse("{NULL}")), 0);
  EXPECT_EQ(Compare(*Parse("{NULL}"), *Parse("{NULL}")), 0);
  EXPECT_EQ(Identity("{1.0}", TypeId::kNumeric), Identity("{1.00}", TypeId::kNumeric));
  EXPECT_NE(Identity("{a,b}"), Identity("{ab}"));
  EXPECT_NE(Identity("{NULL}"), Identity(R"({""})"));
}

}  // namespace
}  // namespace weir
