// The syntax tree of the SQL that Weir supports. It holds neither byte offsets nor the values of
// plain literals, only the numbers of their tokens.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "queries/parse/tokens.h"
#include "stems/over/frame_bound.h"

namespace weir::syntax {

struct CallClauses;
struct Join;
struct Select;
struct TypeName;

// The alias of a subquery in FROM that is written with none.
inline constexpr std::string_view kUnnamedSubquery = "unnamed_subquery";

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
    kFunction,       // `qualifier`.`name`(arguments), and maybe `clauses`.
    kGrouping,       // GROUPING(arguments)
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
    kExists,
    kAnyRow,  // value `name` ANY (`select`)
    kAllRows,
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
  std::unique_ptr<CallClauses> clauses;
};

struct SortItem {
  Expr value;
  bool descending = false;
  bool nulls_first = false;
};

struct Frame {
  struct Bound {
    FrameBoundKind kind = FrameBoundKind::kCurrentRow;
    std::optional<Expr> distance;
  };
  bool by_rows = false;
  Bound start;
  Bound end;
};

// What follows OVER, or an item of WINDOW.
struct WindowDefinition {
  TokenIndex token = 0;
  std::string name;     // That WINDOW gives it, or that stands alone after OVER.
  std::string extends;  // The name at the start of the brackets.
  std::vector<Expr> partition;
  std::vector<SortItem> order;
  std::optional<Frame> frame;
};

// What only an aggregate or a window function may have.
struct CallClauses {
  bool star = false;
  bool distinct = false;
  bool within_group = false;  // Which is where `order` is written.
  std::vector<SortItem> order;
  std::optional<Expr> filter;
  std::optional<WindowDefinition> over;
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

// An item of FROM or of WITH: a stream, a query, a common table, a subquery, a function of one
// of these, a function that returns rows or a join, and the names given to it.
struct Table {
  enum class Function : uint8_t { kNone, kTumble, kHop, kSession, kChanges };

  TokenIndex token = 0;
  std::string name;  // Empty for a subquery. A function has the name of its input.
  std::unique_ptr<Select> subquery;
  Function function = Function::kNone;
  std::unique_ptr<Table> input;  // The function's first argument,
  std::vector<Expr> arguments;   // and the rest.
  std::optional<Expr> call;      // Of a function that returns rows.
  std::unique_ptr<Join> join;
  bool lateral = false;
  bool ordinality = false;
  std::string alias;
  std::vector<std::string> column_aliases;
};

struct Join {
  enum class Kind : uint8_t { kInner, kLeft, kRight, kFull };

  Kind kind = Kind::kInner;
  TokenIndex token = 0;
  Table left;
  Table right;
  std::optional<Expr> on;
  bool natural = false;
  std::vector<std::string> common;  // USING (...)
  std::string common_alias;
};

struct GroupItem {
  enum class Kind : uint8_t {
    kValue,
    kList,  // All of `items` together, as in (a, b) and in GROUP BY itself.
    kRollup,
    kCube,
    kSets,
  };

  Kind kind = Kind::kList;
  TokenIndex token = 0;
  std::optional<Expr> value;
  std::vector<GroupItem> items;
};

// A UNION or VALUES with ORDER BY or LIMIT is read as the subquery of one of these.
struct SimpleSelect {
  TokenIndex token = 0;
  bool distinct = false;  // Without ON.
  std::vector<Expr> distinct_on;
  std::vector<Target> targets;
  std::vector<Table> from;
  std::optional<Expr> where;
  std::optional<GroupItem> group_by;
  bool distinct_sets = false;  // GROUP BY DISTINCT
  std::optional<Expr> having;
  std::vector<WindowDefinition> windows;
  std::vector<SortItem> order;
  std::optional<Expr> offset;
  std::optional<Expr> limit;
  bool with_ties = false;
};

struct Values {
  std::vector<std::vector<Expr>> rows;
};

struct SetOperator {
  enum class Kind : uint8_t { kUnion, kIntersect, kExcept };

  Kind kind = Kind::kUnion;
  bool all = false;
  TokenIndex token = 0;
};

// Applied from the left.
struct SetOperations {
  std::vector<Select> operands;
  std::vector<SetOperator> operators;  // Between those.
};

struct Select {
  TokenIndex token = 0;
  std::vector<Table> with;
  std::variant<SimpleSelect, Values, SetOperations> body;
  // Set only for a whole statement: a name that a WITH gives stands in FROM more than once.
  bool rereads = false;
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
