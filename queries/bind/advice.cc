#include "queries/bind/advice.h"

#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <algorithm>

#include "core/functions/registry.h"

namespace weir {
namespace {

struct Substitute {
  absl::string_view names;  // Divided by spaces.
  std::string_view sql;
};

constexpr Substitute kSubstitutes[] = {
    {"ifnull nvl isnull", "coalesce(a, b)"},
    {"if iif iff", "CASE WHEN condition THEN a ELSE b END"},
    {"contains instr locate charindex", "strpos(text, 'part') > 0, or text LIKE '%part%'"},
    {"ends_with endswith", "text LIKE '%suffix'"},
    {"len", "length(text)"},
    {"split", "string_to_array(text, ',')"},
    {"regexp_extract", "substring(text FROM 'pattern')"},
    {"regexp_contains match", "text ~ 'pattern'"},
    {"array_contains list_contains has", "value = ANY (array)"},
    {"year quarter month week day hour minute second",
     "extract(hour FROM ts), with the field that you want"},
    {"dayofweek weekday", "extract(isodow FROM ts)"},
    {"unix_timestamp epoch", "extract(epoch FROM ts)"},
    {"from_unixtime", "to_timestamp(seconds)"},
    {"datediff date_diff timestampdiff",
     "a - b > interval '5 minutes', or extract(epoch FROM a - b)"},
    {"dateadd date_add date_sub timestampadd", "ts + interval '1 day'"},
    {"strftime date_format", "to_char(ts, 'YYYY-MM-DD')"},
    {"strptime", "to_timestamp(text, 'YYYY-MM-DD')"},
    {"tumble hop session tumble_start tumble_end window",
     "FROM tumble(stream, ts, interval '1 minute') GROUP BY window_start, window_end"},
    {"time_bucket",
     "date_bin('5 minutes', ts, '1970-01-01'), or FROM tumble(stream, ts, '5 minutes')"},
    {"first earliest", "arg_min(value, ts)"},
    {"last latest", "arg_max(value, ts)"},
    {"any_value arbitrary", "min(value)"},
    {"count_if countif", "count(*) FILTER (WHERE condition)"},
    {"group_concat listagg", "string_agg(text, ',')"},
    {"list collect_list collect", "array_agg(value)"},
    {"quantile quantile_cont percentile", "percentile_cont(0.9) WITHIN GROUP (ORDER BY value)"},
    {"overlaps", "start_a < end_b AND start_b < end_a"},
    {"to_number", "replace(text, ',', '')::numeric"},
    {"json_extract json_extract_string json_value get_json_object", "doc->'a'->>'b'"},
    {"sind cosd tand", "sin(radians(x)), and so on"},
    {"point box st_point st_makepoint", "lat BETWEEN a AND b AND lon BETWEEN c AND d"},
    {"int4range int8range numrange daterange tsrange tstzrange", "x >= low AND x < high"},
};

}  // namespace

std::string AdviseOnFunction(std::string_view name) {
  for (const auto& [names, sql] : kSubstitutes) {
    for (const absl::string_view known : absl::StrSplit(names, ' ')) {
      if (std::ranges::equal(known, name)) return fmt::format("write {}", sql);
    }
  }
  return {};
}

std::string AdviseOnOperator(std::string_view name, std::span<const Type> operands) {
  const auto has = [&](TypeId id) { return std::ranges::count(operands, id, &Type::id) > 0; };
  if (name == "==") return "equality is written =";
  if (Registry::Builtin().Overloads(name).empty()) {
    return name.size() > 1 && name.ends_with('-') ? "put a space before the minus sign"
                                                  : "docs/functions.md lists the operators";
  }
  if (name.starts_with("<<") || name.starts_with(">>")) {
    if (has(TypeId::kText)) return "cast the text to an address, as in ip::inet";
  }
  if (name.find('~') != std::string_view::npos && operands.size() == 2) {
    return has(TypeId::kJsonb) ? "patterns match text; ->> gives a field as text"
                               : "patterns match text; cast the value, as in x::text";
  }
  if (has(TypeId::kJsonb)) {
    return has(TypeId::kArray) ? "to test for strings in a JSON array, write doc ?& ARRAY['a', 'b']"
                               : "take the field as text and cast it, as in (doc->>'a')::numeric";
  }
  if (name.starts_with("->") || name.starts_with("#>")) return "cast the value, as in x::jsonb";
  if (has(TypeId::kBool)) return "a boolean is compared with true or false";
  return "cast one side, as in x::text or (doc->>'a')::numeric";
}

}  // namespace weir
