#include "queries/tables/modify.h"

#include <absl/cleanup/cleanup.h>
#include <fmt/format.h>

#include <algorithm>
#include <optional>

#include "core/expressions/cast.h"
#include "core/printable.h"
#include "core/types/codec.h"
#include "queries/bind/patterns.h"
#include "queries/bind/rewriting.h"
#include "queries/tables/conditions.h"
#include "queries/tables/constant_select.h"

namespace weir {
namespace {

using enum Modification::Kind;

constexpr size_t kMaxKeyBytesShown = 200;

// The constants that `term` requires the column to be one of, as in id = 5 or id IN (5, 6).
std::optional<ExprList> ValuesRequired(const Expr& term, uint32_t column) {
  if (term.function == nullptr || term.function->doc.name != "=") return std::nullopt;
  for (size_t side = 0; side < 2; ++side) {
    const ExprPtr& other = term.arguments[1 - side];
    if (ColumnBehind(*term.arguments[side]) != column || other->kind != Expr::Kind::kConstant)
      continue;
    if (term.kind == Expr::Kind::kCall) return ExprList{other};
    if (term.kind == Expr::Kind::kAny && side == 0) return ListElements(*other);
  }
  return std::nullopt;
}

class Modifier {
 public:
  Modifier(const Modification& modification, Table& table, size_t max_bytes)
      : plan_(modification),
        definition_(*modification.table),
        table_(table),
        max_bytes_(max_bytes),
        place_(modification.place) {}

  void Run() {
    if (plan_.kind != kUpdate && plan_.kind != kDelete) return Insert();
    const std::optional<std::vector<RowId>> rows = FindByKey();
    if (!rows) return table_.Scan([&](std::span<const RowId> some) { UpdateOrDelete(some); });
    for (const RowId& row : *rows) UpdateOrDelete({&row, 1});
  }

 private:
  void Insert() {
    if (plan_.select) {
      RunConstantSelect(plan_.select->branches, [&](const Batch& rows) { InsertBatch(rows, {}); });
      return;
    }
    for (uint32_t begin = 0; begin < plan_.rows.size; begin += kBatchRows) {
      Batch batch = {std::min(kBatchRows, plan_.rows.size - begin)};
      for (const Vector& column : plan_.rows.columns)
        batch.columns.push_back(column.Slice(begin, batch.size));
      InsertBatch(std::move(batch), std::span(plan_.row_places).subspan(begin));
    }
  }

  void InsertBatch(Batch batch, std::span<const Place> places) {
    arena_.Reset();
    const RowId first = Stage(batch);
    for (uint32_t i = 0; i < batch.size; ++i) {
      if (!places.empty()) place_ = places[i];
      Check(batch, i);
      const RowId rival = plan_.kind == kInsert ? kNoRow : table_.RivalOf(first + i);
      if (rival == kNoRow) {
        Admit(first + i);
      } else if (plan_.kind == kInsertOrUpdate) {
        UpdateRival(rival, first + i);
      }
    }
  }

  void UpdateRival(RowId rival, RowId excluded) {
    if (table_.IsOfThisEdit(rival)) {
      throw Error(sqlstate::kCardinality, "ON CONFLICT DO UPDATE cannot change a row a second time")
          .At(place_)
          .Hint(fmt::format("the statement has key {} more than once", DescribeKey(rival)));
    }
    Batch both = table_.Read({&rival, 1}, arena_);
    std::ranges::copy(table_.Read({&excluded, 1}, arena_).columns,
                      std::back_inserter(both.columns));
    Update({&rival, 1}, both, Choose(both));
  }

  // The only rows that can meet the condition, in order, if it names their keys.
  std::optional<std::vector<RowId>> FindByKey() {
    std::vector<ExprList> choices;
    size_t keys = 1;
    for (const uint32_t column : table_.key()) {
      std::optional<ExprList> values;
      for (const ExprPtr& term : TermsOf(plan_.condition)) {
        if (!values) values = ValuesRequired(*term, column);
      }
      if (!values) return std::nullopt;
      keys *= values->size();
      if (keys > table_.size()) return std::nullopt;
      // A value that the column cannot hold becomes an error or another value. Either is harmless.
      const Type type = definition_.schema[column].type.WithoutModifier();
      for (ExprPtr& value : *values) value = MakeCast(value, type, CastContext::kExplicit);
      choices.push_back(std::move(*values));
    }
    if (choices.empty()) return std::nullopt;

    std::vector<RowId> rows;
    std::vector<Vector> key(choices.size());
    for (size_t number = 0; number < keys; ++number) {
      arena_.Reset();
      for (size_t i = 0, rest = number; i < key.size(); rest /= choices[i++].size())
        key[i] = Evaluate(*choices[i][rest % choices[i].size()], {.size = 1}, arena_);
      if (const RowId row = table_.Find(key); row != kNoRow) rows.push_back(row);
    }
    std::ranges::sort(rows);
    rows.erase(std::ranges::unique(rows).begin(), rows.end());
    return rows;
  }

  void UpdateOrDelete(std::span<const RowId> rows) {
    arena_.Reset();
    const Batch batch = table_.Read(rows, arena_);
    const std::vector<uint32_t> chosen = Choose(batch);
    if (plan_.kind == kUpdate) return Update(rows, batch, chosen);
    for (const uint32_t i : chosen) table_.Remove(rows[i]);
  }

  std::vector<uint32_t> Choose(const Batch& batch) {
    return ChooseRows(TermsOf(plan_.condition), batch, arena_,
                      [&](RowState error) { throw Failure(error, "WHERE"); });
  }

  // As in PostgreSQL, each row's new key must be free when its turn comes.
  void Update(std::span<const RowId> rows, const Batch& old, RowIndexes chosen) {
    if (chosen.empty()) return;
    Batch batch = {static_cast<uint32_t>(chosen.size())};
    for (const ExprPtr& value : plan_.values)
      batch.columns.push_back(Evaluate(*value, {batch.size, old.columns, chosen}, arena_));
    const RowId first = Stage(batch);
    for (uint32_t i = 0; i < batch.size; ++i) {
      Check(batch, i);
      table_.Remove(rows[chosen[i]]);
      Admit(first + i);
    }
  }

  // Fills in the generated columns first.
  RowId Stage(Batch& batch) {
    for (size_t column = 0; column < batch.columns.size(); ++column) {
      if (const ExprPtr& generator = definition_.generators[column])
        batch.columns[column] = Evaluate(*generator, {batch.size, batch.columns}, arena_);
    }
    const RowId first = table_.Stage(batch);
    if (table_.bytes() > max_bytes_) throw TableTooLarge(definition_.name);
    return first;
  }

  void Check(const Batch& batch, uint32_t row) const {
    const Schema& schema = definition_.schema;
    for (size_t i = 0; i < schema.size(); ++i) {
      if (const RowState state = batch.columns[i].state(row); IsError(state))
        throw Failure(state, fmt::format("column \"{}\"", schema[i].name));
    }
    for (size_t i = 0; i < schema.size(); ++i) {
      if (!schema[i].not_null || batch.columns[i].state(row) == RowState::kValue) continue;
      throw Error(sqlstate::kNotNullViolation,
                  fmt::format("column \"{}\" of table \"{}\" may not be NULL", schema[i].name,
                              definition_.name))
          .At(place_);
    }
  }

  void Admit(RowId staged) {
    if (table_.RivalOf(staged) == kNoRow) return table_.Admit(staged);
    throw Error(sqlstate::kUniqueViolation, fmt::format("table \"{}\" already has key {}",
                                                        definition_.name, DescribeKey(staged)))
        .At(place_)
        .Hint(plan_.kind == kInsert ? "add ON CONFLICT to skip such a row, or to update the other"
                                    : "");
  }

  Error Failure(RowState state, std::string_view where) const {
    const RowErrorText error = Describe(state);
    return Error(error.code, fmt::format("{}, in {}", error.message, where)).At(place_);
  }

  std::string DescribeKey(RowId row) const {
    std::vector<std::string_view> names;
    std::vector<std::string> values;
    for (const uint32_t column : definition_.key) {
      names.emplace_back(definition_.schema[column].name);
      AppendText(table_.rows().Get(row, column), values.emplace_back());
    }
    const std::string key =
        fmt::format("({})=({})", fmt::join(names, ", "), fmt::join(values, ", "));
    std::string shown;
    AppendPrintable(std::string_view(key).substr(0, kMaxKeyBytesShown), shown);
    return key.size() > kMaxKeyBytesShown ? shown + "..." : shown;
  }

  const Modification& plan_;
  const StreamDefinition& definition_;
  Table& table_;
  size_t max_bytes_;
  Place place_;  // That errors name.
  Arena arena_;
};

}  // namespace

void Modify(const Modification& modification, Table& table, size_t max_bytes) {
  absl::Cleanup undo = [&] { table.Rollback(); };
  try {
    Modifier(modification, table, max_bytes).Run();
  } catch (const Error& error) {
    throw error.At(modification.place);
  }
  std::move(undo).Cancel();
}

Error TableTooLarge(std::string_view name) {
  return Error(sqlstate::kOutOfMemory, fmt::format("table \"{}\" does not fit in memory", name))
      .Hint("raise --memory, or give the table fewer rows or columns");
}

}  // namespace weir
