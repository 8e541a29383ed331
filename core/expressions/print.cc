#include "core/expressions/print.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "core/types/ascii.h"
#include "core/types/codec.h"

namespace weir {
namespace {

// How tightly SQL's operators bind, from the loosest.
enum class Level : uint8_t {
  kOr,
  kAnd,
  kNot,
  kIs,
  kComparison,
  kLike,
  kOther,
  kSum,
  kProduct,
  kPower,
  kSign,
  kAtom,
};

Level Above(Level level) { return static_cast<Level>(static_cast<uint8_t>(level) + 1); }

struct Operator {
  std::string_view name;
  Level level = Level::kOther;
  std::string_view spelling = name;
};

constexpr auto kOperators = std::to_array<Operator>({
    {"not", Level::kNot, "NOT"},
    {"is null", Level::kIs, "IS NULL"},
    {"is distinct from", Level::kIs, "IS DISTINCT FROM"},
    {"=", Level::kComparison},
    {"<>", Level::kComparison},
    {"<", Level::kComparison},
    {"<=", Level::kComparison},
    {">", Level::kComparison},
    {">=", Level::kComparison},
    {"~~", Level::kLike, "LIKE"},
    {"!~~", Level::kLike, "NOT LIKE"},
    {"~~*", Level::kLike, "ILIKE"},
    {"!~~*", Level::kLike, "NOT ILIKE"},
    {"+", Level::kSum},
    {"-", Level::kSum},
    {"*", Level::kProduct},
    {"/", Level::kProduct},
    {"%", Level::kProduct},
    {"^", Level::kPower},
});

bool IsWordCharacter(char c) { return (c >= 'a' && c <= 'z') || IsDigit(c) || c == '_'; }

// Of level kAtom if the function is not written as an operator.
Operator OperatorOf(const Function& function) {
  const std::string_view name = function.doc.name;
  const auto* found = std::ranges::find(kOperators, name, &Operator::name);
  if (found == kOperators.end()) {
    return {name, IsWordCharacter(name[0]) || name == "::" ? Level::kAtom : Level::kOther};
  }
  return found->level == Level::kSum && function.parameters.size() == 1
             ? Operator{name, Level::kSign}
             : *found;
}

std::string Quoted(std::string_view text, char quote) {
  std::string quoted(1, quote);
  for (const char c : text) quoted.append(c == quote ? 2 : 1, c);
  return quoted + quote;
}

class Printer {
 public:
  Printer(const Schema& schema, std::span<const Datum> parameters)
      : schema_(schema), parameters_(parameters) {}

  std::string Print(const Expr& expr) {
    Write(expr);
    return std::move(out_);
  }

 private:
  // In parentheses if it binds less tightly than `least`.
  void Write(const Expr& expr, Level least = Level::kOr) {
    const size_t start = out_.size();
    if (WriteBare(expr) >= least) return;
    out_.insert(start, 1, '(');
    out_ += ')';
  }

  Level WriteBare(const Expr& expr) {
    switch (expr.kind) {
      case Expr::Kind::kColumn:
        WriteName(schema_[expr.index].name);
        break;
      case Expr::Kind::kConstant:
        return WriteValue(expr.value.datum());
      case Expr::Kind::kParameter:
        if (!parameters_.empty()) return WriteValue(parameters_[expr.index]);
        out_ += fmt::format("${}", expr.index + 1);
        break;
      case Expr::Kind::kCall:
        return WriteCall(expr);
      case Expr::Kind::kAnd:
        WriteList(expr.arguments, " AND ", Level::kAnd);
        return Level::kAnd;
      case Expr::Kind::kOr:
        WriteList(expr.arguments, " OR ", Level::kOr);
        return Level::kOr;
      case Expr::Kind::kCase:
        WriteCase(expr.arguments);
        break;
      case Expr::Kind::kCoalesce:
        WriteFunction("coalesce", expr.arguments);
        break;
      case Expr::Kind::kAny:
      case Expr::Kind::kAll:
        return WriteQuantifier(expr);
    }
    return Level::kAtom;
  }

  void WriteName(std::string_view name) {
    const bool plain =
        !name.empty() && !IsDigit(name[0]) && std::ranges::all_of(name, IsWordCharacter);
    out_ += plain ? std::string(name) : Quoted(name, '"');
  }

  Level WriteValue(Datum value) {
    const std::string text = ToSql(value);
    out_ += text;
    return text.starts_with('-') ? Level::kSign : Level::kAtom;
  }

  void WriteList(const ExprList& list, std::string_view separator, Level least = Level::kOr) {
    for (const ExprPtr& item : list) {
      if (&item != list.data()) out_ += separator;
      Write(*item, least);
    }
  }

  void WriteFunction(std::string_view name, const ExprList& arguments) {
    const bool constructor = name == "array";
    out_.append(constructor ? "ARRAY" : name).append(constructor ? "[" : "(");
    WriteList(arguments, ", ");
    out_ += constructor ? ']' : ')';
  }

  Level WriteCall(const Expr& call) {
    const ExprList& arguments = call.arguments;
    const auto [name, level, spelling] = OperatorOf(*call.function);
    if (name == "::") {
      if (call.type.id == TypeId::kRegex) return WriteBare(*arguments[0]);
      Write(*arguments[0], Level::kAtom);
      out_ += "::" + ToString(call.type);
    } else if (name == "subscript") {
      Write(*arguments[0], Level::kAtom);
      out_ += '[';
      Write(*arguments[1]);
      out_ += ']';
    } else if (level == Level::kAtom) {
      WriteFunction(name, arguments);
    } else if (name == "not" && arguments[0]->IsCallOf("is null")) {
      Write(*arguments[0]->arguments[0], Above(Level::kIs));
      out_ += " IS NOT NULL";
      return Level::kIs;
    } else if (arguments.size() == 1 && level != Level::kIs) {
      out_.append(spelling).append(level == Level::kNot ? " " : "");
      Write(*arguments[0], level == Level::kNot ? level : Level::kAtom);
    } else {
      // Only arithmetic and the like may be chained, from the left.
      Write(*arguments[0], level >= Level::kOther ? level : Above(level));
      out_.append(" ").append(spelling);
      if (arguments.size() == 1) return level;
      out_ += ' ';
      Write(*arguments[1], Above(level));
    }
    return level;
  }

  Level WriteQuantifier(const Expr& expr) {
    const Operator test = OperatorOf(*expr.function);
    Write(*expr.arguments[0], Above(std::max(test.level, Level::kLike)));
    out_ += fmt::format(" {} {} (", test.spelling, expr.kind == Expr::Kind::kAny ? "ANY" : "ALL");
    Write(*expr.arguments[1]);
    out_ += ')';
    return Level::kComparison;
  }

  void WriteCase(const ExprList& arms) {
    out_ += "CASE";
    for (size_t i = 0; i + 1 < arms.size(); ++i) {
      out_ += i % 2 == 0 ? " WHEN " : " THEN ";
      Write(*arms[i]);
    }
    if (arms.back()->kind != Expr::Kind::kConstant || !arms.back()->value.is_null()) {
      out_ += " ELSE ";
      Write(*arms.back());
    }
    out_ += " END";
  }

  const Schema& schema_;
  std::span<const Datum> parameters_;
  std::string out_;
};

}  // namespace

std::string ToSql(const Expr& expr, const Schema& schema, std::span<const Datum> parameters) {
  return Printer(schema, parameters).Print(expr);
}

std::string ToSql(Datum value) {
  if (value.is_null()) return "NULL";
  if (value.type() == TypeId::kBool) return value.As<bool>() ? "true" : "false";
  std::string text;
  AppendText(value, text);
  const bool number = value.type() >= TypeId::kInt16 && value.type() <= TypeId::kFloat64;
  return number && IsDigit(text.back()) ? text : Quoted(text, '\'');
}

}  // namespace weir
