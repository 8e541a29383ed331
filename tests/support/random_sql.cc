#include "tests/support/random_sql.h"

#include <fmt/format.h>

#include <cctype>

#include "core/expressions/cast.h"
#include "core/expressions/print.h"
#include "core/functions/registry.h"

namespace weir {
namespace {

using enum TypeId;

constexpr TypeId kScalars[] = {kBool,    kInt16, kInt32, kInt64,     kNumeric,     kFloat32,
                               kFloat64, kText,  kDate,  kTimestamp, kTimestampTz, kInterval,
                               kUuid,    kInet,  kCidr,  kJsonb};
constexpr TypeId kElements[] = {kInt32, kNumeric, kText};

// What functions read from text, beside the words of their own examples.
constexpr std::string_view kKeywords[] = {"year",
                                          "quarter",
                                          "month",
                                          "week",
                                          "day",
                                          "hour",
                                          "minute",
                                          "second",
                                          "milliseconds",
                                          "epoch",
                                          "dow",
                                          "doy",
                                          "isoyear",
                                          "century",
                                          "UTC",
                                          "Europe/Berlin",
                                          "America/New_York",
                                          "i",
                                          "g",
                                          "gi",
                                          "n",
                                          "x"};

std::string Quote(std::string_view text) { return ToSql(Datum::Of(text)); }

std::vector<std::string_view> LiteralsIn(std::string_view sql) {
  std::vector<std::string_view> literals;
  for (size_t open = sql.find('\''); open != std::string_view::npos;) {
    const size_t close = sql.find('\'', open + 1);
    literals.push_back(sql.substr(open + 1, close - open - 1));
    open = sql.find('\'', close + 1);
  }
  return literals;
}

// Computed arguments that could meet a documented difference: the regex flags b and e, and a zone's
// offset so large that PostgreSQL lets it wrap around.
bool MustBeLeaf(std::string_view function, size_t position, Type type) {
  return (function.starts_with("regexp_") && position >= 2 && type.id == kText) ||
         (function == "timezone" && type.id == kInterval);
}

std::vector<Type> ColumnTypes() {
  std::vector<Type> types(std::begin(kScalars), std::end(kScalars));
  for (const TypeId element : kElements) types.push_back(Type::ArrayOf(element));
  return types;
}

}  // namespace

const Schema& RandomSql::schema() {
  static const Schema columns = [] {
    Schema all = {{"id", kInt32}};
    for (const Type type : ColumnTypes()) {
      std::string name = ToString(type.id == kArray ? type.Element() : type);
      name = name.substr(0, name.find(' ')) + (type.id == kArray ? "s" : "");
      all.push_back({name + "_a", type});
      all.push_back({name + "_b", type});
    }
    return all;
  }();
  return columns;
}

std::string RandomSql::ColumnList() {
  std::vector<std::string> columns;
  for (const Column& column : schema())
    columns.push_back(column.name + " " + ToString(column.type));
  return fmt::format("({})", fmt::join(columns, ", "));
}

std::vector<TextRow> RandomSql::Rows(size_t count) {
  std::vector<TextRow> rows(count, TextRow(schema().size()));
  for (size_t row = 0; row < count; ++row) {
    rows[row][0] = std::to_string(row);
    for (size_t column = 1; column < schema().size(); ++column) {
      if (!random_.OneIn(10)) rows[row][column] = random_.Value(schema()[column].type);
    }
  }
  return rows;
}

std::string RandomSql::ValuesList(const std::vector<TextRow>& rows) {
  std::vector<std::string> tuples;
  for (const TextRow& row : rows) {
    std::vector<std::string> values;
    for (const auto& value : row) values.push_back(value ? Quote(*value) : "NULL");
    tuples.push_back(fmt::format("({})", fmt::join(values, ", ")));
  }
  return fmt::format("VALUES {}", fmt::join(tuples, ", "));
}

Type RandomSql::AnyType() { return random_.Pick(ColumnTypes()); }

SqlExpression RandomSql::Expression(Type type, int depth) {
  if (depth <= 0) return Leaf(type);
  if (type.id == kBool && random_.OneIn(2)) return Predicate(depth);
  if (random_.OneIn(5)) return CastTo(type, depth);
  if (random_.OneIn(6)) return Conditional(type, depth);
  return CallReturning(type, depth);
}

SqlExpression RandomSql::Leaf(Type type) {
  const auto column = std::ranges::find(schema().begin() + 1, schema().end(), type, &Column::type);
  if (column != schema().end() && !random_.OneIn(4)) {
    return {column[random_.Below(2)].name};
  }
  const std::string value = random_.OneIn(20) ? "NULL" : Quote(random_.Value(type));
  return {fmt::format("{}::{}", value, ToString(type))};
}

SqlExpression RandomSql::Operand(Type type, int depth) {
  if (random_.OneIn(12)) return {Quote(random_.Value(type))};
  const Type other = AnyType();
  if (CanCast(other, type, CastContext::kImplicit)) type = other;
  return Expression(type, static_cast<int>(random_.Below(std::max(depth, 1))));
}

SqlExpression RandomSql::Argument(const Function& function, Type type, int depth) {
  if (type.id == kRegex) {
    const std::string pattern = Quote(random_.Value(type));
    if (!random_.OneIn(4)) return {pattern};
    return {fmt::format("(CASE WHEN id >= 0 THEN {} END)", pattern)};
  }
  if (type.id != kText || random_.OneIn(2)) return Operand(type, depth);
  const auto overloads = Registry::Builtin().Overloads(function.doc.name);
  const std::vector<std::string_view> words = LiteralsIn(random_.Pick(overloads)->doc.example);
  std::string word(words.empty() || random_.OneIn(2) ? random_.Pick(kKeywords)
                                                     : random_.Pick(words));
  if (function.doc.name.find("~~") != std::string_view::npos) word = random_.LikePattern();
  return {Quote(word) + "::text"};
}

SqlExpression RandomSql::Call(const Function& function, int depth) {
  return Call(function, random_.Pick(kElements), depth);
}

SqlExpression RandomSql::Call(const Function& function, Type element, int depth) {
  const size_t count = function.parameters.size() + (function.variadic ? random_.Below(3) : 0);
  SqlExpression call;
  std::vector<std::string> texts;
  for (size_t i = 0; i < count; ++i) {
    const Slot& slot = function.parameters[std::min(i, function.parameters.size() - 1)];
    Type type = slot.type;
    if (slot.kind == Slot::Kind::kElement) type = element;
    if (slot.kind == Slot::Kind::kArray) type = Type::ArrayOf(element);
    const int room = MustBeLeaf(function.doc.name, i, type) ? 0 : depth;
    call.operands.push_back(slot.kind == Slot::Kind::kAny ? Expression(AnyType(), depth - 1)
                                                          : Argument(function, type, room));
    texts.push_back(call.operands.back().text);
  }
  const std::string_view name = function.doc.name;
  if (std::isalpha(name[0]) != 0) {
    call.text = fmt::format("\"{}\"({})", name, fmt::join(texts, ", "));
  } else {
    call.text = fmt::format("({} {} {})", count == 2 ? texts[0] : "", name, texts.back());
  }
  return call;
}

SqlExpression RandomSql::CallReturning(Type type, int depth) {
  std::vector<const Function*> candidates;
  for (const Function& function : Registry::Builtin().functions()) {
    const bool fits = function.result.kind == Slot::Kind::kArray ? type.id == kArray
                                                                 : function.result.type == type;
    if (fits && !function.doc.internal) candidates.push_back(&function);
  }
  if (candidates.empty()) return Conditional(type, depth);
  const Function& function = *random_.Pick(candidates);
  return type.id == kArray ? Call(function, type.Element(), depth) : Call(function, depth);
}

SqlExpression RandomSql::CastTo(Type type, int depth) {
  Type from = AnyType();
  // Now and then, one that should be refused.
  while (!CanCast(from, type, CastContext::kExplicit) && !random_.OneIn(50)) from = AnyType();
  const TypeId scalar = type.id == kArray ? type.element : type.id;
  if (random_.OneIn(2) &&
      (scalar == kNumeric || scalar == kText || scalar == kTimestamp || scalar == kTimestampTz)) {
    type.modifier = static_cast<int32_t>(1 + random_.Below(scalar == kNumeric ? 12 : 6));
    if (scalar == kNumeric) type.scale = static_cast<int16_t>(random_.Below(type.modifier));
  }
  const SqlExpression operand = Expression(from, depth - 1);
  // PostgreSQL calls the result of a cast to varchar by that name.
  return {
      fmt::format("({})::{}::{}", operand.text, ToString(type), ToString(type.WithoutModifier())),
      {operand}};
}

SqlExpression RandomSql::Conditional(Type type, int depth) {
  constexpr std::string_view kShapes[] = {"CASE WHEN $b THEN $t END",
                                          "CASE WHEN $b THEN $t WHEN $b THEN $t ELSE $t END",
                                          "CASE $i WHEN $i THEN $t ELSE $t END",
                                          "coalesce($t, $t)",
                                          "nullif($t, $t)",
                                          "greatest($t, $t, $t)",
                                          "least($t, $t)"};
  if (random_.OneIn(4)) {
    return type.id == kArray ? Fill("ARRAY[$t, $t]", type.Element(), depth)
                             : Fill("(ARRAY[$t, $t])[$i]", type, depth);
  }
  return Fill(random_.Pick(kShapes), type, depth);
}

SqlExpression RandomSql::Predicate(int depth) {
  constexpr std::string_view kShapes[] = {"$b AND $b",
                                          "$b OR $b",
                                          "$b AND $b OR $b",
                                          "NOT $b",
                                          "$b IS NOT TRUE",
                                          "$b IS UNKNOWN",
                                          "$t IS NULL",
                                          "$t IS NOT NULL",
                                          "$t IS DISTINCT FROM $t",
                                          "$t = $t",
                                          "$t < $t",
                                          "$t IN ($t, $t, $t)",
                                          "$t NOT IN ($t, $t)",
                                          "$t BETWEEN $t AND $t",
                                          "$t NOT BETWEEN SYMMETRIC $t AND $t",
                                          "$t = ANY ($a)",
                                          "$t <= ALL ($a)"};
  return Fill(random_.Pick(kShapes), random_.Pick(kScalars), depth);
}

SqlExpression RandomSql::Fill(std::string_view shape, Type type, int depth) {
  SqlExpression filled{"("};
  for (size_t i = 0; i < shape.size(); ++i) {
    if (shape[i] != '$') {
      filled.text += shape[i];
      continue;
    }
    const Type types[] = {kBool, kInt32, type, Type::ArrayOf(type)};
    filled.operands.push_back(Operand(types[std::string_view("bita").find(shape[++i])], depth));
    filled.text += filled.operands.back().text;
  }
  filled.text += ')';
  return filled;
}

}  // namespace weir
