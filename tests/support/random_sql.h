// Seeded rows and typed expressions over them, in SQL that PostgreSQL and Weir both read. Calls are
// made from the registry's signatures, so every function is covered as soon as it is added.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "core/columns/batch.h"
#include "core/functions/function.h"
#include "tests/support/postgres_server.h"
#include "tests/support/random_values.h"

namespace weir {

struct SqlExpression {
  std::string text;
  std::vector<SqlExpression> operands;
};

class RandomSql {
 public:
  explicit RandomSql(uint64_t seed) : random_(seed) {}

  // An integer "id", and then two columns of each type.
  static const Schema& schema();
  // "(id integer, ...)", for CREATE TABLE or CREATE STREAM.
  static std::string ColumnList();
  // Their ids count from 0.
  std::vector<TextRow> Rows(size_t count);
  // "VALUES (...), ...", for INSERT.
  static std::string ValuesList(const std::vector<TextRow>& rows);

  // Operands are sometimes of a narrower type, or are untyped literals, so the expression may have
  // another type than was asked for, or none. It may fail on some rows.
  SqlExpression Expression(Type type, int depth);
  SqlExpression Call(const Function& function, int depth);
  Type AnyType();

 private:
  SqlExpression Leaf(Type type);
  SqlExpression Operand(Type type, int depth);
  SqlExpression Argument(const Function& function, Type type, int depth);
  SqlExpression Call(const Function& function, Type element, int depth);
  SqlExpression CallReturning(Type type, int depth);
  SqlExpression CastTo(Type type, int depth);
  SqlExpression Conditional(Type type, int depth);
  SqlExpression Predicate(int depth);
  // Fills in `shape`, where $b is a boolean, $i an integer, $t a `type` and $a an array of it.
  SqlExpression Fill(std::string_view shape, Type type, int depth);

  RandomValues random_;
};

}  // namespace weir
