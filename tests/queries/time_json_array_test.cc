// Edge cases of the date, JSON and array functions. The expected values are PostgreSQL 15's.
#include <gtest/gtest.h>

#include <string>
#include <utility>

#include "core/expressions/evaluate.h"
#include "core/types/codec.h"
#include "tests/queries/planning.h"

namespace weir {
namespace {

void ExpectResults(std::initializer_list<std::pair<std::string, Text>> cases) {
  Planning planning;
  Arena arena;
  for (const auto& [sql, expected] : cases) {
    const ExprPtr expr = planning.Plan("SELECT " + sql).branches[0].outputs[0];
    const Vector result = Evaluate(*expr, {.size = 1}, arena);
    std::string text;
    if (result.state(0) == RowState::kValue) {
      AppendText(result.GetDatum(0), text);
    } else {
      text = IsError(result.state(0)) ? "error" : "NULL";
    }
    EXPECT_EQ(text, expected) << sql;
  }
}

TEST(TimeFunctions, Arithmetic) {
  ExpectResults({
      {"timestamp '2024-03-31 12:00' - interval '1 mon 1 day'", "2024-02-28 12:00:00"},
      {"date '2024-02-29' + interval '1 year'", "2025-02-28 00:00:00"},
      {"date '2024-03-01' - date '2023-03-01'", "366"},
      {"timestamp 'infinity' + interval '1 day'", "infinity"},
      {"timestamp 'infinity' - timestamp '2024-01-01'", "error"},
      {"date '5874897-12-31' + 1", "error"},
      {"(date '300000-01-01')::timestamp", "error"},
      {"(timestamp '1969-12-31 23:00')::date", "1969-12-31"},
      {"interval '1 mon 1 day 1 s' * 0.7", "21 days 16:48:00.7"},
      {"interval '1 day' / 0", "error"},
      {"interval '1 day' * 'nan'::float8", "error"},
      {"age(date '2023-01-31', date '2023-03-01')", "-1 mons -1 days"},
      {"justify_interval('-1 mon 1 s')", "-29 days -23:59:59"},
  });
}

TEST(TimeFunctions, Fields) {
  ExpectResults({
      {"extract(epoch FROM timestamptz '1969-12-31 23:59:59.5')", "-0.500000"},
      {"extract(week FROM date '2021-01-03')", "53"},
      {"extract(isoyear FROM date '2024-12-30')", "2025"},
      {"extract(century FROM date '2000-12-31')", "20"},
      {"extract(year FROM date '0001-01-01 BC')", "-1"},
      {"extract(hour FROM date '2024-01-01')", "error"},
      {"extract(year FROM timestamp '-infinity')", "-Infinity"},
      {"extract(day FROM timestamp 'infinity')", "NULL"},
      {"extract(epoch FROM interval '13 mon')", "34149600.000000"},
      {"date_part('ms', timestamp '2024-01-01 00:00:01.5')", "1500"},
      {"date_trunc('week', timestamp '1970-01-01 10:00')", "1969-12-29 00:00:00"},
      {"date_trunc('century', timestamp '2000-06-01')", "1901-01-01 00:00:00"},
      {"date_trunc('quarter', interval '17 mon 3 days')", "1 year 3 mons"},
      {"date_trunc('fortnight', timestamp '2024-01-01')", "error"},
      {"date_bin('1 min', timestamp '1969-12-31 23:59:59', 'epoch')", "1969-12-31 23:59:00"},
      {"date_bin('1 mon', timestamp '2024-01-01', 'epoch')", "error"},
  });
}

TEST(TimeFunctions, Zones) {
  ExpectResults({
      {"date_trunc('day', timestamptz '2026-03-29 21:30Z', 'Europe/Berlin')",
       "2026-03-28 23:00:00+00"},
      {"date_trunc('hour', timestamptz '2026-10-25 00:30Z', 'Europe/Berlin')",
       "2026-10-25 00:00:00+00"},
      {"date_trunc('hour', timestamptz '2026-01-01 00:00Z', 'Asia/Kolkata')",
       "2025-12-31 23:30:00+00"},
      {"timestamptz '2024-01-01 12:00Z' AT TIME ZONE '+03'", "2024-01-01 09:00:00"},
      {"timestamptz '2024-01-01 12:00Z' AT TIME ZONE interval '3 h'", "2024-01-01 15:00:00"},
      {"timestamp '2100-07-01 12:00' AT TIME ZONE 'america/new_york'", "2100-07-01 16:00:00+00"},
      {"timestamp '2024-01-01' AT TIME ZONE 'Mars/Olympus'", "error"},
      {"make_timestamptz(2024, 1, 1, 12, 0, 0, '+03')", "2024-01-01 09:00:00+00"},
  });
}

TEST(TimeFunctions, Templates) {
  ExpectResults({
      {"to_char(date '2024-01-01', 'Month|FMMonth|dy|IYYY-IW|DDD|J|RM')",
       "January  |January|mon|2024-01|001|2460311|I   "},
      {R"(to_char(timestamptz '2024-01-12 00:05:06.789', 'DDth HH12:MI a.m. MS TZ "at"'))",
       "12th 12:05 a.m. 789 UTC at"},
      {"to_char(interval '-26 h -5 min', 'HH24:MI')", "-26:-05"},
      {"to_char(date 'infinity', 'YYYY')", "NULL"},
      {"to_timestamp('2024/1/2 3.5', 'YYYY-MM-DD SS.MS')", "2024-01-02 00:00:03.5+00"},
      {"to_timestamp('2024 10 -05', 'YYYY HH24 TZH')", "2024-01-01 15:00:00+00"},
      {"to_timestamp('2024 13', 'YYYY HH')", "error"},
      {"to_date('20240230', 'YYYYMMDD')", "error"},
      {"to_date('24 366', 'YY DDD')", "2024-12-31"},
      {"to_timestamp(-0.25)", "1969-12-31 23:59:59.75+00"},
  });
}

TEST(JsonFunctions, Reading) {
  ExpectResults({
      {R"('{"a": null}'::jsonb -> 'a')", "null"},
      {R"('{"a": null}'::jsonb ->> 'a')", "NULL"},
      {R"('{"0": 1}'::jsonb -> 0)", "NULL"},
      {"'7'::jsonb -> 0", "7"},
      {R"('[[1, {"a": [2]}]]'::jsonb #>> '{0,-1}')", R"({"a": [2]})"},
      {"'[1, [2, 3]]'::jsonb @> '[[3], 1.0]'", "t"},
      {"'[1, [2]]'::jsonb @> '[2]'", "f"},
      {"'[1]'::jsonb @> '1'", "t"},
      {R"('{"a": [1]}'::jsonb @> '{"a": 1}')", "f"},
      {R"('["a", 1]'::jsonb ?& ARRAY['a', '1'])", "f"},
      {"'-2.5'::jsonb::integer", "-3"},
      {"'32767.5'::jsonb::smallint", "error"},
      {R"('"1"'::jsonb::integer)", "error"},
  });
}

TEST(JsonFunctions, Building) {
  ExpectResults({
      {"jsonb_build_array(1e20::float8, 'nan'::float8, NULL, timestamptz '2024-01-01')",
       R"([100000000000000000000, "NaN", null, "2024-01-01T00:00:00+00:00"])"},
      {"jsonb_build_object('a', 1, true, ARRAY['x'], 'a', 2)", R"({"a": 2, "true": ["x"]})"},
      {"jsonb_build_object(NULL, 1)", "error"},
      {"jsonb_build_object('a')", "error"},
      {R"('{"a": 1}'::jsonb || '[2]')", R"([{"a": 1}, 2])"},
      {R"('["a", "b", "a"]'::jsonb - 'a')", R"(["b"])"},
      {"'[1, 2, 3]'::jsonb - -1", "[1, 2]"},
      {"'1'::jsonb - 'a'", "error"},
      {"jsonb_set('[1]', '{-9}', '0')", "[0, 1]"},
      {"jsonb_set('[1]', '{9}', '0', false)", "[1]"},
      {R"(jsonb_set('{"a": 1}', '{b,c}', '0'))", R"({"a": 1})"},
      {"jsonb_set('[1]', '{x}', '0')", "error"},
  });
}

TEST(ArrayFunctions, NullsAndBounds) {
  ExpectResults({
      {"array_append(NULL::integer[], NULL::integer)", "{NULL}"},
      {"NULL::integer[] || ARRAY[1]", "{1}"},
      {"array_length('{}'::integer[], 1)", "NULL"},
      {"(ARRAY[1, 2])[0]", "NULL"},
      {"(ARRAY[1, 2])[2:1]", "{}"},
      {"array_position(ARRAY[1, NULL], NULL)", "2"},
      {"ARRAY[1, NULL] @> ARRAY[NULL::integer]", "f"},
      {"'{9,8,7,6,5,4,3,2,1,0}'::integer[] @> '{0,1,2,3,4,5,6,7,8,9}'", "t"},
      {"string_to_array('a,', ',')", R"({a,""})"},
      {"string_to_array('', ',')", "{}"},
      {"string_to_array('né', NULL)", "{n,é}"},
      {"array_to_string(ARRAY['', NULL, 'b'], ',')", ",b"},
  });
}

TEST(ArrayFunctions, ResultsHaveASizeLimit) {
  ExpectResults({
      {"ARRAY[repeat('x', 9000000)] || repeat('x', 9000000)", "error"},
      {"array_to_string(ARRAY[1, 2, 3], repeat('x', 9000000))", "error"},
      {"to_jsonb(repeat('x', 9000000)) || to_jsonb(repeat('x', 9000000))", "error"},
  });
}

}  // namespace
}  // namespace weir
