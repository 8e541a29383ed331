#include "tests/queries/planning.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

#include <stdexcept>

#include "core/types/codec.h"
#include "core/types/regex.h"
#include "queries/shared/function_catalog.h"

namespace weir {
namespace {

std::string TextOf(Datum value) {
  if (value.is_null()) return "NULL";
  if (value.type() == TypeId::kRegex) return std::string(value.As<const Regex*>()->pattern());
  std::string text;
  AppendText(value, text);
  return text;
}

std::string HeadOf(const Expr& expr) {
  switch (expr.kind) {
    case Expr::Kind::kAnd:
      return "and";
    case Expr::Kind::kOr:
      return "or";
    case Expr::Kind::kCase:
      return "case";
    case Expr::Kind::kCoalesce:
      return "coalesce";
    case Expr::Kind::kAny:
      return fmt::format("{}any", expr.function->doc.name);
    case Expr::Kind::kAll:
      return fmt::format("{}all", expr.function->doc.name);
    default:
      return expr.IsCallOf("::") ? ToString(expr.type) : std::string(expr.function->doc.name);
  }
}

}  // namespace

Planning::Planning() {
  for (const std::string_view sql : {
           "CREATE STREAM s (h smallint, i integer, l bigint, n numeric(12,2), r real, f float8, "
           "t text, b boolean, d date, ts timestamp, tz timestamptz, j jsonb, a int[], ta text[])",
           "CREATE STREAM u (x integer, y text)",
           R"(CREATE STREAM words ("user" text, "order" int, "Mixed" int, timestamp timestamp,
                                   time int, value int, date date, type text, name text))",
           "CREATE STREAM guessed (tenantid bigint)",
       }) {
    const StreamDefinition stream = Plan<CreateStream>(sql).definition;
    streams_[stream.name] = stream;
  }
  streams_["guessed"].inferred = true;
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

std::string Planning::Branches(std::string_view select) {
  std::vector<std::string> branches;
  for (const Branch& branch : Plan(select).branches) {
    const Schema schema = branch.stream == nullptr ? Schema() : branch.stream->schema;
    std::string text = branch.stream == nullptr ? ":" : branch.stream->name + ":";
    for (const ExprPtr& output : branch.outputs) text += " " + Outline(*output, schema);
    const std::string filter = Outline(*branch.filter, schema);
    branches.push_back(filter == "t" ? text : fmt::format("{} | {}", text, filter));
  }
  return fmt::format("{}", fmt::join(branches, "; "));
}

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

std::string Outline(const Expr& expr, const Schema& schema) {
  if (expr.kind == Expr::Kind::kColumn) return schema[expr.index].name;
  if (expr.kind == Expr::Kind::kConstant) return TextOf(expr.value.datum());
  std::string text = "(" + HeadOf(expr);
  for (const ExprPtr& argument : expr.arguments) text += " " + Outline(*argument, schema);
  return text + ")";
}

std::string Repeat(std::string_view part, size_t count) {
  std::string text;
  for (size_t i = 0; i < count; ++i) {
    text += absl::StrReplaceAll(std::string(part), {{"#", std::to_string(i)}});
  }
  return text;
}

}  // namespace weir
