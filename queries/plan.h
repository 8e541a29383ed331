// What a statement asks for, once its names and types are resolved.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "core/columns/batch.h"
#include "core/error.h"
#include "core/expressions/expr.h"
#include "core/options.h"
#include "queries/clock.h"
#include "queries/sql_function.h"
#include "queries/tables/modification.h"
#include "stems/specs.h"

namespace weir {

// What is known of a relation's rows besides their values.
struct Traits {
  bool changes = false;  // Rows may be taken back.
  // For each column, its clock, or null. Empty if none has one, as where rows change.
  std::vector<ClockPtr> clocks;
};

// A stream, a table, or the result of a query as other queries read it.
struct StreamDefinition {
  std::string name;
  Schema schema;
  // For each column, how it is generated, or null. Each reads only columns that are not generated.
  std::vector<ExprPtr> generators;
  Options options;
  // Its columns were guessed from a file, so a name matches them in any letter case.
  bool inferred = false;
  bool is_query = false;
  bool is_table = false;
  Traits traits;
  // Of a table: the columns of its primary key, if it has one, and each column's default.
  std::vector<uint32_t> key;
  std::vector<ExprPtr> defaults;
};

struct Operation;

// One pass over one input, with every stateless subquery inlined. With no input, it is a SELECT
// with no FROM: one row, no columns.
struct Branch {
  bool has_input() const { return stream != nullptr || operation != nullptr; }

  const StreamDefinition* stream = nullptr;
  ExprPtr filter;  // Never null.
  std::vector<ExprPtr> outputs;
  std::shared_ptr<const Operation> operation;  // In place of a stream. Branches may share one.
  uint32_t port = 0;                           // The input of a join that it feeds.
};

// The size of some branches with all that they read, which counts each time that it is read.
struct PlanExtent {
  size_t stages = 0;  // The longest chain of operations.
  size_t leaves = 0;  // Branches that read no operation.
  size_t terms = 0;
};

// A stateful operator, on the UNION ALL of some branches.
struct Operation {
  std::vector<Branch> branches;
  OperatorInput input;  // Of a join, its first.
  OperatorSpec spec;
  // What the operator waits for, if it does. This is its watermark.
  ClockPtr clock;
  Schema output;  // The names are for EXPLAIN.
  bool changes = false;
  Place place;                   // Of what asks for it, for a refusal.
  std::vector<ClockPtr> clocks;  // Of the output, as in Traits.
  PlanExtent extent;
};

// The UNION ALL of its branches, whose outputs agree in number and type. A changing result may
// have outputs after the named ones, which are there only for `order`.
struct SelectPlan {
  std::vector<std::string> column_names;
  std::vector<Branch> branches;
  SqlFunctions calls;  // Those that were inlined.
  Traits traits;
  // The rows that operations give in one step are sorted so, and a terminal shows them so.
  std::vector<SortKey> order;
};

struct Name {
  std::string text;
  Place place;
};

enum class ObjectKind : uint8_t { kStream, kSource, kQuery, kFunction, kTable };

inline std::string_view KindName(ObjectKind kind) {
  constexpr std::string_view kNames[] = {"stream", "source", "query", "function", "table"};
  return kNames[static_cast<size_t>(kind)];
}

inline ObjectKind KindOf(const StreamDefinition& relation) {
  if (relation.is_query) return ObjectKind::kQuery;
  return relation.is_table ? ObjectKind::kTable : ObjectKind::kStream;
}

// Of a stream or a table.
struct CreateStream {
  Place place;  // Of the name.
  bool if_not_exists = false;
  StreamDefinition definition;
  SqlFunctions calls;  // Those that were inlined into its generators.
};

struct CreateSource {
  Name name;
  bool if_not_exists = false;
  const StreamDefinition* stream = nullptr;
  Options options;
};

struct CreateQuery {
  Name name;
  bool or_replace = false;
  bool if_not_exists = false;
  Options options;
  SelectPlan select;
};

struct CreateFunction {
  Place place;  // Of the name.
  bool or_replace = false;
  SqlFunction function;
};

struct DropFunctions {
  struct Target {
    Name name;
    std::optional<std::vector<Slot>> parameters;  // Absent for the only function of that name.
  };
  std::vector<Target> targets;
  bool if_exists = false;
};

// Of streams, tables, sources or queries.
struct Drop {
  ObjectKind kind = ObjectKind::kQuery;
  std::vector<Name> names;
  bool if_exists = false;
  bool cascade = false;
};

// Of a registered query (EXPLAIN name, EXPLAIN QUERY name), or of a SELECT or CREATE QUERY as it
// would be registered.
struct Explain {
  std::variant<Name, SelectPlan> target;
};

using Plan = std::variant<CreateStream, CreateSource, CreateQuery, CreateFunction, Drop,
                          DropFunctions, Explain, SelectPlan, Modification>;

}  // namespace weir
