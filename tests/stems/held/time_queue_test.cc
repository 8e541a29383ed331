#include "stems/held/time_queue.h"

#include <gtest/gtest.h>

#include <map>

#include "tests/support/random_values.h"

namespace weir {
namespace {

TEST(TimeQueueTest, RowsLeaveByTimeAndThenByArrival) {
  for (const int64_t disorder : {1, 30, 100'000}) {
    RandomValues random(disorder);
    TimeQueue queue;
    std::multimap<int64_t, std::string> model;
    int64_t rows = 0;
    for (int step = 0; step < 200; ++step) {
      for (int64_t count = random.Below(60); count > 0; --count) {
        const int64_t time = (++rows / 3) + random.Below(disorder);
        queue.Push({.time = time, .row = model.emplace(time, std::to_string(rows))->second});
      }
      queue.Seal();
      for (int64_t count = random.Below(60); count > 0 && !model.empty(); --count) {
        ASSERT_EQ(queue.due(), model.begin()->first);
        ASSERT_EQ(queue.front().row, model.begin()->second);
        queue.Pop();
        model.erase(model.begin());
      }
    }
  }
}

TEST(TimeQueueTest, RowsThatWaitLongDoNotPinTheOthers) {
  TimeQueue queue;
  const std::string row(100, 'x');
  for (int64_t step = 0; step < 20; ++step) {
    for (int i = 0; i < 1000; ++i) queue.Push({.time = i == 0 ? 99 : step, .row = row});
    queue.Seal();
    while (queue.due() == step) queue.Pop();
  }
  EXPECT_LT(queue.bytes(), 30'000);
}

}  // namespace
}  // namespace weir
