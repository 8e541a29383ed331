#include "queries/planner.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "tests/queries/planning.h"

namespace weir {
namespace {

using testing::ElementsAre;

class Statements : public testing::Test, public Planning {};

std::vector<std::string> Pairs(const Options& options) {
  std::vector<std::string> pairs;
  for (const Option& option : options) pairs.push_back(option.key + "=" + option.value);
  return pairs;
}

TEST_F(Statements, CreateStream) {
  const auto create = Plan<CreateStream>(R"(
      create stream if not exists "Trades" (
        tenantId int8 NOT NULL, price decimal(12, 2) NULL, tags varchar(5)[], doc json,
        twice bigint GENERATED ALWAYS AS (price * 2),
        one text GENERATED ALWAYS AS ('1') STORED NOT NULL
      ) WITH (event_time = 'ts'))");
  const StreamDefinition& stream = create.definition;
  EXPECT_TRUE(create.if_not_exists);
  EXPECT_EQ(stream.name, "Trades");
  EXPECT_THAT(Pairs(stream.options), ElementsAre("event_time=ts"));
  std::vector<std::string> columns;
  for (size_t i = 0; i < stream.schema.size(); ++i) {
    const Column& column = stream.schema[i];
    columns.push_back(
        column.name + " " + ToString(column.type) + (column.not_null ? "!" : "") +
        (column.generated ? " " + Outline(*stream.generators[i], stream.schema) : ""));
  }
  EXPECT_THAT(columns,
              ElementsAre("tenantid bigint!", "price numeric(12,2)", "tags varchar(5)[]",
                          "doc jsonb", "twice bigint (bigint (* price 2))", "one text! 1"));
}

TEST_F(Statements, BadColumns) {
  EXPECT_EQ(Refusal("CREATE STREAM x ()"), "42601 (");
  EXPECT_EQ(Refusal("CREATE STREAM x (a int"), "42601 ");
  EXPECT_EQ(Refusal("CREATE STREAM x (a int, A text)"), "42701 A");
  EXPECT_EQ(Refusal("CREATE STREAM x (a intger)"), "42704 intger");
  EXPECT_EQ(Refusal("CREATE STREAM x (a numeric(39))"), "22023 39");
  EXPECT_EQ(Refusal("CREATE STREAM x (a text(3))"), "42601 text");
  EXPECT_EQ(Refusal("CREATE STREAM x (a int NULL NOT NULL)"), "42601 NOT");
  EXPECT_EQ(Refusal("CREATE STREAM x (a int GENERATED ALWAYS AS (a))"), "42P17 a");
  EXPECT_EQ(Refusal("CREATE STREAM x (a text, b int GENERATED ALWAYS AS (a))"), "42846 a");
}

TEST_F(Statements, CreateSource) {
  const auto source = Plan<CreateSource>(R"(CREATE SOURCE Feed FOR u WITH (
      "kafka.client.id" = 'it''s', kafka.acks = -1, null = '', "Null" = E'\t', follow, a = TRUE,
      format = Json, b = 1.5, c = $$'$$, d = U&'!00e9' UESCAPE '!'))");
  EXPECT_EQ(source.name.text, "feed");
  EXPECT_EQ(source.stream, Find("u"));
  EXPECT_THAT(Pairs(source.options),
              ElementsAre("kafka.client.id=it's", "kafka.acks=-1", "null=", "Null=\t",
                          "follow=true", "a=true", "format=json", "b=1.5", "c='", "d=é"));
  EXPECT_EQ(Refusal("CREATE SOURCE f FOR nowhere"), "42P01 nowhere");
  EXPECT_EQ(Refusal("CREATE SOURCE f FOR u WITH (null = 1, \"null\" = 2)"), "22023 \"null\"");
  EXPECT_EQ(Refusal("CREATE SOURCE f FOR u WITH (a = 5 seconds)"), "42601 seconds");
  EXPECT_EQ(Refusal("CREATE SOURCE f FOR u WITH (a = 1) extra"), "42601 extra");
}

TEST_F(Statements, CreateQuery) {
  const auto query = Plan<CreateQuery>(
      "CREATE OR REPLACE QUERY q WITH (sink = out) AS WITH w AS (TABLE u) SELECT y FROM w");
  EXPECT_TRUE(query.or_replace);
  EXPECT_EQ(query.name.place.offset, 24);
  EXPECT_THAT(Pairs(query.options), ElementsAre("sink=out"));
  EXPECT_THAT(query.select.column_names, ElementsAre("y"));
  EXPECT_TRUE(Plan<CreateQuery>("CREATE QUERY IF NOT EXISTS q AS SELECT 1").if_not_exists);
  EXPECT_EQ(Plan<CreateQuery>("CREATE QUERY if AS SELECT 1").name.text, "if");
  EXPECT_EQ(Refusal("CREATE OR REPLACE QUERY IF NOT EXISTS q AS SELECT 1"), "42601 IF");
  EXPECT_EQ(Refusal("CREATE QUERY q SELECT 1"), "42601 SELECT");
}

TEST_F(Statements, Drop) {
  const auto drop = Plan<Drop>("DROP STREAM IF EXISTS a, \"B\" CASCADE");
  EXPECT_EQ(drop.kind, ObjectKind::kStream);
  EXPECT_TRUE(drop.if_exists && drop.cascade);
  EXPECT_EQ(drop.names.at(1).text, "B");
  EXPECT_EQ(Plan<Drop>("DROP SOURCE a").kind, ObjectKind::kSource);
  EXPECT_FALSE(Plan<Drop>("DROP QUERY a RESTRICT").cascade);
  EXPECT_EQ(Refusal("DROP QUERY a b"), "42601 b");
}

TEST_F(Statements, Explain) {
  for (const char* sql : {"EXPLAIN query", "EXPLAIN QUERY query"}) {
    EXPECT_EQ(std::get<Name>(Plan<Explain>(sql).target).text, "query");
  }
  for (const char* sql :
       {"EXPLAIN (SELECT x FROM u)", "EXPLAIN CREATE QUERY q AS SELECT x FROM u"}) {
    EXPECT_THAT(std::get<SelectPlan>(Plan<Explain>(sql).target).column_names, ElementsAre("x"));
  }
}

}  // namespace
}  // namespace weir
