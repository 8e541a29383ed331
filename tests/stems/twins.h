// Drives a SteM by hand, a step at a time, with rows and changes as text.
#pragma once

#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <functional>
#include <memory>
#include <set>
#include <string>
#include <vector>

#include "core/types/datetime.h"
#include "stems/operator.h"
#include "tests/stems/aggregates/text_rows.h"

namespace weir::testing {

using Lines = std::vector<std::string>;

struct Row {
  IntakeId intake = 0;
  Cells cells;
  int8_t diff = 1;
  uint32_t port = 0;  // All have the same types.
};

// Writes a change as "+ member:cell,cell".
inline auto AppendTo(Lines& lines) {
  return [&lines](const Changes& changes) {
    for (uint32_t row = 0; row < changes.rows.size; ++row) {
      Lines cells;
      for (const Vector& column : changes.rows.columns) cells.push_back(CellText(column, row));
      lines.push_back(fmt::format("{} {}:{}", changes.diff(row) > 0 ? '+' : '-',
                                  changes.owners[row], fmt::join(cells, ",")));
    }
  };
}

// A SteM, and a twin that is restored from its own snapshot before every step and must emit the
// same.
class Twins {
 public:
  Twins(const Operator& op, std::vector<Type> types)
      : operator_(op), types_(std::move(types)), stems_{op.MakeStem(), op.MakeStem()} {}

  Lines Step(const std::vector<Row>& rows, StepTime time = {}) {
    std::string saved;
    ByteWriter out(saved);
    stems_[1]->Save(out);
    stems_[1] = operator_.MakeStem();
    ByteReader in(saved);
    stems_[1]->Load(in);

    std::array<Lines, 2> emitted;
    for (const int i : {0, 1}) {
      Insert(*stems_[i], std::span(rows).first(rows.size() / 3));
      Insert(*stems_[i], std::span(rows).subspan(rows.size() / 3));
      if (!rows.empty() || stems_[i]->due() <= time.frontier()) {
        stems_[i]->Advance(time, AppendTo(emitted[i]));
      }
    }
    EXPECT_EQ(emitted[0], emitted[1]);
    return emitted[0];
  }
  void Start(IntakeId intake) {
    for (const auto& stem : stems_) stem->Start(intake);
  }
  void Forget(IntakeId intake) {
    for (const auto& stem : stems_) stem->Forget({&intake, 1});
  }
  const Stem* operator->() const { return stems_[0].get(); }

 private:
  void Insert(Stem& stem, std::span<const Row> rows) const {
    const auto next_port = std::ranges::adjacent_find(rows, std::not_equal_to(), &Row::port);
    if (next_port != rows.end()) {
      Insert(stem, {rows.begin(), next_port + 1});
      Insert(stem, {next_port + 1, rows.end()});
      return;
    }
    std::vector<Cells> cells;
    std::vector<IntakeId> intakes;
    std::vector<int8_t> diffs;
    for (const Row& row : rows) {
      cells.push_back(row.cells);
      intakes.push_back(row.intake);
      diffs.push_back(row.diff);
    }
    Arena arena;
    if (!rows.empty()) stem.Insert({BatchOf(types_, cells, arena), intakes, diffs, rows[0].port});
  }

  const Operator& operator_;
  std::vector<Type> types_;
  std::array<std::unique_ptr<Stem>, 2> stems_;
};

// A row as AppendTo writes it, less the sign.
inline std::string LineOf(MemberId member, const Cells& cells) {
  Lines texts;
  for (const auto& cell : cells) texts.push_back(cell.value_or("NULL"));
  return fmt::format("{}:{}", member, fmt::join(texts, ","));
}

using Bag = std::multiset<std::string>;

// Applies the changes of one step, which must be net, and take back only rows that are there.
inline void Apply(const Lines& changes, Bag& rows) {
  const Bag all(changes.begin(), changes.end());
  for (const std::string& change : changes) {
    const std::string row = change.substr(2);
    if (change[0] == '+') {
      rows.insert(row);
      continue;
    }
    ASSERT_FALSE(all.contains("+ " + row)) << "not netted: " << row;
    ASSERT_FALSE(rows.extract(row).empty()) << "never added: " << row;
  }
}

inline Bag Replayed(const Twins& stem, MemberId members) {
  Lines lines;
  for (MemberId member = 0; member < members; ++member) stem->Replay(member, AppendTo(lines));
  Bag rows;
  Apply(lines, rows);
  return rows;
}

inline std::string TimeText(int64_t micros) {
  std::string text;
  AppendText(Timestamp{micros}, text);
  return text;
}

}  // namespace weir::testing
