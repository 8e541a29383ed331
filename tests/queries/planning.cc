#include "tests/queries/planning.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include <stdexcept>

#include "queries/shared/function_catalog.h"

namespace weir {

Planning::Planning() {
  for (const std::string_view sql : {
           R"(CREATE STREAM s (h smallint, i integer, l bigint, n numeric(12,2), r real, f float8,
                               t text, b boolean, d date, ts timestamp, tz timestamptz, j jsonb,
                               a int[], ta text[]))",
           "CREATE STREAM u (x integer, y text)",
           R"(CREATE STREAM words ("user" text, "order" int, "Mixed" int, timestamp timestamp,
                                   time int, value int, date date, type text, name text))",
           "CREATE STREAM dim (id integer NOT NULL, name text, cap integer)",
           "CREATE STREAM guessed (tenantid bigint)",
           "CREATE STREAM e (ts timestamptz, k text, v integer, w integer, other timestamp)",
       }) {
    const StreamDefinition stream = Plan<CreateStream>(sql).definition;
    streams_[stream.name] = stream;
  }
  streams_["guessed"].inferred = true;
  StreamDefinition& table = streams_["dim"];
  table.is_table = table.traits.changes = true;
  table.key = {0};
  StreamDefinition& events = streams_["e"];
  events.schema.push_back({.name = "_hidden", .type = TypeId::kInt32, .hidden = true});
  events.traits.clocks.resize(events.schema.size());
  events.traits.clocks[0] = std::make_shared<Clock>(Clock{Clock::Kind::kStream, &events});
}

const StreamDefinition* Planning::Find(std::string_view name) {
  const auto found = streams_.find(name);
  return found == streams_.end() ? nullptr : &found->second;
}

std::vector<std::string_view> Planning::List() const {
  std::vector<std::string_view> names;
  for (const auto& [name, stream] : streams_) names.emplace_back(name);
  return names;
}

void Planning::Define(std::string_view function) {
  planner_.functions().Create(Plan<CreateFunction>(fmt::format("CREATE FUNCTION {}", function)));
}

std::string Planning::Branches(std::string_view select) { return Outline(Plan(select).branches); }

std::string Planning::Filter(std::string_view condition) {
  return Outline(*Plan(fmt::format("SELECT 1 FROM s WHERE {}", condition)).branches[0].filter,
                 Find("s")->schema);
}

std::string Planning::TypeOf(std::string_view expression) {
  return ToString(Plan(fmt::format("SELECT {} FROM s", expression)).branches[0].outputs[0]->type);
}

std::string Planning::Fold(std::string_view expression) {
  return Outline(*Plan(fmt::format("SELECT {}", expression)).branches[0].outputs[0], {});
}

Error Planning::ErrorOf(std::string_view sql) {
  try {
    planner_.PlanStatement(sql, *this);
  } catch (const Error& error) {
    return error;
  }
  throw std::logic_error(fmt::format("accepted: {:.200}", sql));
}

std::string Planning::Refusal(std::string_view sql) {
  const Error error = ErrorOf(sql);
  const Place place = error.place().value();
  return fmt::format("{} {}", error.code(), sql.substr(place.offset, place.length));
}

std::string Repeat(std::string_view part, size_t count) {
  std::string text;
  for (size_t i = 0; i < count; ++i) {
    text += absl::StrReplaceAll(std::string(part), {{"#", std::to_string(i)}});
  }
  return text;
}

}  // namespace weir
