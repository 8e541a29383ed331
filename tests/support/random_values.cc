#include "tests/support/random_values.h"

#include <fmt/core.h>

#include <string_view>
#include <vector>

namespace weir {
namespace {

using Texts = std::vector<std::string_view>;

Texts EdgeCases(TypeId type) {
  switch (type) {
    case TypeId::kBool:
      return {"t", "f"};
    case TypeId::kInt16:
      return {"0", "1", "-1", "32767", "-32768", "100"};
    case TypeId::kInt32:
      return {"0", "1", "-1", "2", "2147483647", "-2147483648", "233", "1000"};
    case TypeId::kInt64:
      return {"0",         "-1", "9223372036854775807", "-9223372036854775808", "9007199254740993",
              "2147483648"};
    case TypeId::kNumeric:
      return {"0",     "0.00",      "1",     "1.000",    "-1",
              "0.5",   "-2.5",      "NaN",   "Infinity", "-Infinity",
              "1e-20", "9999.9999", "10000", "1.0001",   "99999999999999999999999999999999999999"};
    case TypeId::kFloat32:
      return {"0",         "-0",           "1",     "0.1",      "2.5", "NaN", "Infinity",
              "-Infinity", "3.4028235e38", "1e-45", "16777216", "9e9"};
    case TypeId::kFloat64:
      return {"0",
              "-0",
              "1",
              "-1",
              "0.1",
              "-2.5",
              "NaN",
              "Infinity",
              "-Infinity",
              "1e23",
              "5e-324",
              "1.7976931348623157e308",
              "9223372036854775808",
              "2147483647.5"};
    case TypeId::kDate:
    case TypeId::kTimestamp:
    case TypeId::kTimestampTz:
      return {"1970-01-01",       "1969-12-31 23:59:59.999999",
              "2024-02-29 12:00", "2023-01-31",
              "2026-03-29 01:30", "2021-01-03",
              "0001-01-01",       "0044-03-15 BC",
              "12345-06-07",      "infinity",
              "-infinity"};
    case TypeId::kInterval:
      return {"0",    "1 day",      "24 hours",  "1 mon", "30 days", "-1 year +2 days -03:04:05.6",
              "1 us", "15 minutes", "1000 years"};
    case TypeId::kUuid:
      return {"00000000-0000-0000-0000-000000000000", "FFFFFFFFFFFFFFFFFFFFFFFFFFFFFFFF",
              "{a0eebc99-9c0b-4ef8-bb6d-6bb9bd380a11}"};
    case TypeId::kInet:
      return {"0.0.0.0/0", "255.255.255.255", "10.1/16", "::", "::ffff:1.2.3.4", "fd00::1/8"};
    case TypeId::kCidr:
      return {"0/0", "10", "192.168.1", "224", "10.1.2.3", "::/0", "fd00::/8"};
    case TypeId::kJsonb:
      return {"null", "{}", "[]", "1.50", R"("a")", R"({"a": {"b": [1, null]}, "é": "\n"})"};
    case TypeId::kArray:
      return {"{}", "{NULL}"};
    case TypeId::kRegex:
      return {"", "^$", "(?i)É", "a|ad", "[^a]", "***=.", "a{2}", "(", "a**", "[b-a]", "\\q"};
    default:
      return {"",      " ",     "a",    "A",    "ab", "12",         " -7 ",       "1.50",
              "1e3",   "1e400", "NaN",  "yes",  "of", "10.1.2.3/8", "2024-02-29", "1 day",
              "{1,2}", "[1]",   "it's", "a\\b", "\"", "Straße İ"};
  }
}

// No b or e, which as flags would choose dialects of regular expressions that Weir lacks.
constexpr std::string_view kCharacters[] = {"a", "a", "a", "d", "d", "c", "A", "D",  " ",  " ",
                                            "1", "2", ",", "_", "%", "é", "É", "日", "😀", "\n"};

}  // namespace

std::string RandomValues::Value(Type type) {
  if (type.id == TypeId::kBool || type.id == TypeId::kUuid || OneIn(3)) {
    return std::string(Pick(EdgeCases(type.id)));
  }
  if (type.id >= TypeId::kInt16 && type.id <= TypeId::kFloat64) return Number(type.id);
  if (type.id >= TypeId::kDate && type.id <= TypeId::kInterval) return Time(type.id);
  switch (type.id) {
    case TypeId::kInet:
    case TypeId::kCidr:
      return Address(type.id == TypeId::kCidr);
    case TypeId::kJsonb:
      return Json(3);
    case TypeId::kArray:
      return Elements(type.Element());
    case TypeId::kRegex:
      return Pattern(true);
    default:
      return Words();
  }
}

std::string RandomValues::LikePattern() {
  constexpr std::string_view kSyntax[] = {"%", "%", "%", "%", "_", "_", "\\"};
  std::string pattern;
  for (int64_t i = Below(6); i > 0; --i) pattern += OneIn(2) ? Pick(kSyntax) : Pick(kCharacters);
  return pattern;
}

std::string RandomValues::Digits(int64_t count) {
  std::string digits;
  while (std::ssize(digits) < count) digits += static_cast<char>('0' + Below(10));
  return digits;
}

std::string RandomValues::Number(TypeId type) {
  std::string number = OneIn(4) ? "-" : "";
  if (type < TypeId::kNumeric || OneIn(4)) {
    return number + (type == TypeId::kInt64 && OneIn(3) ? Digits(1 + Below(18)) : Digits(1));
  }
  const int64_t most = OneIn(5) ? 18 : 3;
  number += Digits(1 + Below(most));
  number += "." + Digits(1 + Below(most));
  return OneIn(6) ? fmt::format("{}e{}", number, Below(30) - 20) : number;
}

std::string RandomValues::Time(TypeId type) {
  std::string text;
  const auto add = [&](std::string_view before, int64_t least, int64_t count) {
    text += fmt::format("{}{:02}", before, least + Below(count));
  };
  if (type == TypeId::kInterval) {
    for (const char* unit :
         {" years ", " mons ", " days ", " hours ", " minutes ", ".25 seconds"}) {
      if (!OneIn(3)) continue;
      add("", -10, 50);
      text += unit;
    }
    return text.empty() ? "1 hour" : text;
  }
  add("", 1960, 80);
  add("-", 1, 12);
  add("-", 1, 28);
  add(" ", 0, 24);
  add(":", 0, 60);
  add(":", 0, 60);
  return OneIn(2) ? text + "." + Digits(1 + Below(6)) : text;
}

std::string RandomValues::Words() {
  std::string text;
  for (int64_t i = 1 + Below(OneIn(4) ? 24 : 6); i > 0; --i) text += Pick(kCharacters);
  return text;
}

std::string RandomValues::Address(bool network) {
  const int64_t part = Below(3);
  if (OneIn(4)) return fmt::format("fd00:{}::{}/{}", part, network ? 0 : 7, 32 + Below(97));
  if (network) return fmt::format("10.{}.0.0/{}", part, 16 + Below(17));
  const int64_t host = Below(256);
  return fmt::format("10.{}.0.{}/{}", part, host, OneIn(2) ? 32 : Below(33));
}

std::string RandomValues::Json(int depth) {
  constexpr std::string_view kKeys[] = {R"("a")", R"("b")", R"("ab")", R"("1")", R"("é")"};
  constexpr std::string_view kScalars[] = {"null", "true", "false", "0", "1", "1.0", "-2.5", "1e2"};
  if (depth == 0 || OneIn(4)) return std::string(OneIn(3) ? Pick(kKeys) : Pick(kScalars));
  const bool object = OneIn(2);
  std::string json = object ? "{" : "[";
  for (int64_t i = Below(4); i > 0; --i) {
    if (object) json.append(Pick(kKeys)).append(":");
    json.append(Json(depth - 1)).append(i > 1 ? "," : "");
  }
  return json + (object ? "}" : "]");
}

std::string RandomValues::Elements(Type element) {
  std::string array = "{";
  for (int64_t i = 1 + Below(4); i > 0; --i) {
    std::string quoted = "\"";
    for (const char c : Value(element)) quoted.append(c == '"' || c == '\\' ? "\\" : "") += c;
    array.append(OneIn(8) ? "NULL" : quoted + '"').append(i > 1 ? "," : "}");
  }
  return array;
}

// Groups capture only outside repetitions and alternatives, where every engine agrees on them.
std::string RandomValues::Pattern(bool groups) {
  constexpr std::string_view kSets[] = {
      ".",     "\\w",   "\\W",         "\\d",          "\\s",   "\\S",    "[ad]",
      "[^a ]", "[A-b]", "[[:alpha:]]", "[[:upper:]_]", "[é1-]", "\\u00e9"};
  constexpr std::string_view kEdges[] = {"^", "$", "\\y", "\\Y", "\\m", "\\M", "\\A", "\\Z"};
  constexpr std::string_view kCounts[] = {"*", "+", "?", "{2}", "{1,2}", "{2,}", "*?", "+?", "??"};
  std::string pattern;
  for (int64_t i = 1 + Below(3); i > 0; --i) {
    if (OneIn(8)) {
      pattern += Pick(kEdges);
    } else if (groups && OneIn(4)) {
      pattern += "(" + Pattern(false) + ")";
    } else if (groups && OneIn(5)) {
      pattern += "(?:" + Pattern(false);
      pattern += "|" + Pattern(false) + (OneIn(3) ? ")+" : ")");
    } else {
      pattern += OneIn(2) ? Pick(kSets) : Pick(kCharacters);
      if (OneIn(3)) pattern += Pick(kCounts);
    }
  }
  return pattern;
}

}  // namespace weir
