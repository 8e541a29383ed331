#include "stems/held/row_order.h"

#include <gtest/gtest.h>

#include "core/columns/packed_row.h"
#include "tests/stems/aggregates/text_rows.h"
#include "tests/support/random_values.h"

namespace weir::testing {
namespace {

using enum TypeId;

TEST(RowOrderTest, PrefixesAndPackedRowsAgreeWithTheOrderOfValues) {
  constexpr uint32_t kRows = 70;
  RandomValues random(1);
  for (const Type type : {kBool, kInt16, kInt32, kInt64, kNumeric, kFloat32, kFloat64, kText, kDate,
                          kTimestamp, kTimestampTz, kInterval, kUuid, kInet, kJsonb}) {
    const std::vector<Type> types = {kText, type};
    std::vector<Cells> cells(kRows, Cells(2));
    for (uint32_t row = 2; row < kRows; ++row)
      cells[row] = {random.Value(kText), random.Value(type)};
    Arena arena;
    const Batch rows = BatchOf(types, cells, arena);
    std::vector<std::string> packed(kRows);
    for (uint32_t row = 0; row < kRows; ++row) PackRow(rows.columns, row, packed[row]);

    for (const int flags : {0, 1, 2, 3}) {
      const std::vector<SortKey> keys = {{1, flags % 2 == 1, flags / 2 == 1}};
      const RowOrder order(types, 0, keys, true);
      std::vector<RowOrder::Prefix> prefixes(kRows);
      order.PrefixesOf(rows, prefixes);
      for (uint32_t a = 0; a < kRows; ++a) {
        ASSERT_EQ(order.DigestOf(packed[a]).first, prefixes[a]);
        for (uint32_t b = 0; b < kRows; ++b) {
          const int sign = CompareRows(rows, a, rows, b, keys);
          ASSERT_EQ(order.Compare(packed[a], packed[b]) < 0, sign < 0);
          const int digests =
              RowOrder::Compare(order.DigestOf(packed[a]), order.DigestOf(packed[b]));
          ASSERT_TRUE(digests >= 0 || order.CompareTotally(packed[a], packed[b]) < 0);
          ASSERT_TRUE(sign > 0 || prefixes[a] <= prefixes[b])
              << CellText(rows.columns[1], a) << " and " << CellText(rows.columns[1], b);
        }
      }
    }
  }
}

}  // namespace
}  // namespace weir::testing
