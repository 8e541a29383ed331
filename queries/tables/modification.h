// What INSERT, UPDATE, DELETE or TRUNCATE asks for, once its names and types are resolved.
#pragma once

#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "core/columns/batch.h"
#include "core/error.h"
#include "core/expressions/expr.h"

namespace weir {

struct SelectPlan;
struct StreamDefinition;

namespace sqlstate {
inline constexpr std::string_view kCardinality = "21000";
inline constexpr std::string_view kNotNullViolation = "23502";
inline constexpr std::string_view kUniqueViolation = "23505";
inline constexpr std::string_view kGeneratedAlways = "428C9";
inline constexpr std::string_view kInvalidTableDefinition = "42P16";
}  // namespace sqlstate

struct Modification {
  enum class Kind : uint8_t {
    kInsert,
    kInsertOrSkip,    // ON CONFLICT DO NOTHING
    kInsertOrUpdate,  // ON CONFLICT DO UPDATE
    kUpdate,
    kDelete,
  };

  Kind kind = Kind::kInsert;
  const StreamDefinition* table = nullptr;
  Place place;  // Of the table's name.

  // Any number of rows to insert, with every column. Those that are generated are NULL.
  Batch rows;
  std::vector<Place> row_places;
  Arena arena;
  std::shared_ptr<const SelectPlan> select;  // If it gives them instead. It is constant.

  // Which rows are updated or deleted, and each column of an updated row. Both read the row's
  // columns, and after a conflict then those of the row that was to be inserted.
  ExprPtr condition;
  std::vector<ExprPtr> values;
};

}  // namespace weir
