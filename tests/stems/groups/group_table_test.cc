#include "stems/groups/group_table.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <map>

#include "core/columns/packed_row.h"
#include "tests/stems/aggregates/text_rows.h"
#include "tests/support/random_values.h"

namespace weir::testing {
namespace {

using enum TypeId;

// A table, beside a map that does the same.
class Checked {
 public:
  explicit Checked(std::vector<Type> types) : types_(std::move(types)), table_(types_) {}

  void AddSome(RandomValues& random) {
    std::vector<Cells> rows(random.Below(200));
    std::vector<IntakeId> intakes;
    for (Cells& row : rows) {
      intakes.push_back(random.Below(3));
      for (const Type type : types_) {
        row.push_back(random.OneIn(9) ? std::nullopt : std::optional(random.Value(type)));
      }
    }
    Arena arena;
    const Batch batch = BatchOf(types_, rows, arena);
    std::vector<GroupId> groups(rows.size());
    std::vector<GroupId> added;
    table_.FindOrAdd(batch.columns, intakes, {}, groups, &added);

    std::vector<GroupId> new_groups;
    for (uint32_t row = 0; row < batch.size; ++row) {
      std::string identity;
      std::string exact;
      PackKey(batch.columns, row, identity);
      PackRow(batch.columns, row, exact);
      const auto [entry, is_new] = model_.try_emplace({intakes[row], identity}, groups[row], exact);
      if (is_new) new_groups.push_back(groups[row]);
      ASSERT_EQ(groups[row], entry->second.first);
      ASSERT_EQ(table_.Find(intakes[row], exact), groups[row]);
    }
    EXPECT_EQ(added, new_groups);
  }

  void EraseAllButOneIn(int64_t chances, RandomValues& random) {
    std::erase_if(model_, [&](const auto& entry) {
      if (random.OneIn(chances)) return false;
      table_.Erase(entry.second.first);
      EXPECT_EQ(table_.Find(entry.first.first, entry.second.second), kNoGroup);
      return true;
    });
    if (!table_.sparse()) return;
    const std::vector<GroupId> kept = table_.Compact();
    for (auto& [key, value] : model_)
      value.first = std::ranges::find(kept, value.first) - kept.begin();
  }

  void SaveAndLoad() {
    std::string saved;
    ByteWriter out(saved);
    table_.Save(out);
    GroupTable loaded(types_);
    ByteReader in(saved);
    loaded.Load(in);
    table_ = std::move(loaded);
  }

  void Verify() const {
    ASSERT_EQ(table_.size(), model_.size());
    for (const auto& [key, value] : model_) {
      ASSERT_EQ(table_.Find(key.first, value.second), value.first);
      ASSERT_EQ(table_.key(value.first), value.second);
      Arena arena;
      std::vector<Vector> columns;
      ASSERT_EQ(table_.Unpack({&value.first, 1}, arena, columns)[0], key.first);
      std::string packed;
      PackRow(columns, 0, packed);
      ASSERT_EQ(packed, value.second);
    }
  }

 private:
  std::vector<Type> types_;
  GroupTable table_;
  std::map<std::pair<IntakeId, std::string>, std::pair<GroupId, std::string>> model_;
};

TEST(GroupTableTest, GroupsAsAMapOfIdentitiesDoes) {
  RandomValues random(1);
  for (const std::vector<Type>& types : std::vector<std::vector<Type>>{{},
                                                                       {kInt64},
                                                                       {kText},
                                                                       {kNumeric},
                                                                       {kFloat64, kBool},
                                                                       {kText, kUuid},
                                                                       {kInterval, kJsonb}}) {
    Checked table(types);
    for (int round = 1; round <= 24; ++round) {
      table.AddSome(random);
      if (round % 6 == 0) table.EraseAllButOneIn(round == 12 ? 20 : 3, random);
      if (round % 7 == 0) table.SaveAndLoad();
      table.Verify();
    }
  }
}

TEST(GroupTableTest, MemoryFollowsTheGroupsThatRemain) {
  const std::vector<Type> types = {kText};
  const auto key = [](int n) {
    std::string packed;
    PackValue(Datum::Of(Text(std::string(100, 'k') + std::to_string(n))), packed);
    return packed;
  };
  GroupTable table(types);
  for (int n = 0; n < 20'000; ++n) {
    table.FindOrAdd(0, key(n));
    if (n >= 10) table.Erase(table.Find(0, key(n - 10)));
  }
  EXPECT_EQ(table.limit(), 11);
  EXPECT_LT(table.bytes(), 8000);
  table.ForEach([&](GroupId group) { table.Erase(group); });
  ASSERT_TRUE(table.sparse());
  table.Compact();
  EXPECT_EQ(table.bytes(), 0);
}

}  // namespace
}  // namespace weir::testing
