// The syntax tree of the SQL that Weir supports. It holds neither byte offsets nor the values of
// plain literals, only the numbers of their tokens.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "queries/parse/tokens.h"

namespace weir::syntax {

struct Select;
struct TypeName;

struct Expr {
  enum class Kind : uint8_t {
    kLiteral,  // The number or string at `token`.
    kString,   // `name`, where the text has escapes or the grammar supplied it.
    kInteger,  // `name`, which the grammar supplied.
    kBool,     // `name` is true or false.
    kNull,
    kColumn,     // `qualifier`.`name`
    kStar,       // `qualifier`.*
    kParameter,  // The $n at `token`.

    kOperator,       // `name`, with one operand or two.
    kFunction,       // `qualifier`.`name`(arguments)
    kNamedArgument,  // `name` => argument
    kCast,           // To `type`.

    kAnd,
    kOr,
    kNot,
    kIsNull,
    kIsTrue,
    kIsFalse,
    kIsUnknown,
    kIsDistinct,
    kBetween,  // The value, then the bounds.
    kBetweenSymmetric,
    kIn,   // The value, then the items.
    kAny,  // value `name` ANY (array)
    kAll,

    kCase,        // Conditions and results by turns, then the ELSE result.
    kSimpleCase,  // The value to compare, then as kCase.
    kCoalesce,
    kNullIf,
    kExtreme,  // `name` is greatest or least.
    kArray,
    kRow,
    kSubscript,  // The container, then the subscripts.
    kSlice,      // The array, then the bounds.
    kSubquery,   // `select`
  };

  Kind kind = Kind::kNull;
  // A test is written with NOT, or a number with a minus sign.
  bool negated = false;
  TokenIndex token = 0;
  std::string name;
  std::string qualifier;
  std::vector<Expr> arguments;
  std::unique_ptr<TypeName> type;
  std::unique_ptr<Select> select;
};

struct TypeName {
  TokenIndex token = 0;
  std::string name;  // As PostgreSQL's catalog has it: int4 for INTEGER.
  std::vector<Expr> modifiers;
  bool array = false;
};

struct Target {
  Expr value;
  std::string alias;
};

// An item of FROM or of WITH: a stream, a common table or a subquery, and the names given to it.
struct Table {
  TokenIndex token = 0;
  std::string name;  // Empty if there is a subquery.
  std::unique_ptr<Select> subquery;
  std::string alias;
  std::vector<std::string> column_aliases;
};

struct SimpleSelect {
  std::vector<Target> targets;
  std::optional<Table> from;
  std::optional<Expr> where;
};

struct Values {
  std::vector<std::vector<Expr>> rows;
};

struct UnionAll {
  std::vector<Select> operands;
};

struct Select {
  TokenIndex token = 0;
  std::vector<Table> with;
  std::variant<SimpleSelect, Values, UnionAll> body;
};

struct ColumnDefinition {
  TokenIndex token = 0;
  std::string name;
  TypeName type;
  bool not_null = false;
  std::optional<Expr> generator;
};

struct Parameter {
  std::string name;  // May be empty.
  TypeName type;
};

struct FunctionDefinition {
  TokenIndex token = 0;  // Of the name.
  bool or_replace = false;
  std::string name;
  std::vector<Parameter> parameters;
  TypeName result;
  bool strict = false;
  bool quoted = false;  // The body is the kString after AS, not the expression after RETURN.
  Expr body;
};

struct DropFunctions {
  struct Target {
    TokenIndex token = 0;
    std::string name;
    std::optional<std::vector<Parameter>> parameters;
  };
  std::vector<Target> targets;
  bool if_exists = false;
};

}  // namespace weir::syntax
