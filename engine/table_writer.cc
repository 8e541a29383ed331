#include "engine/table_writer.h"

#include <absl/cleanup/cleanup.h>

#include <algorithm>
#include <limits>

#include "engine/state_limit.h"
#include "queries/tables/modify.h"

namespace weir {

void TableWriter::Write(const Modification& modification, std::string_view statement,
                        CatalogChange* change) {
  Stream& stream = TableOf(modification);
  Table& table = *stream.table;
  size_t room = StateLimitOf(memory_budget_);
  for (const Stream* other : flow_.catalog().tables())
    room -= other == &stream ? 0 : std::min(room, other->table->bytes());
  Modify(modification, table, room);

  const int64_t clock = feeds_.Tick().clock;
  if (change != nullptr) {
    absl::Cleanup undo = [&] { table.Rollback(); };
    if (!change->empty()) journal_->Record(*change);
    change->statements.clear();
    journal_->Record(TableChange{std::string(statement), clock});
    std::move(undo).Cancel();
  }
  flow_.Publish(stream, clock);
  if (change != nullptr)
    *change = {.epoch = flow_.catalog().graph().epoch(), .time = flow_.SaveTime()};
}

void TableWriter::Redo(const Modification& modification, int64_t clock) {
  Stream& stream = TableOf(modification);
  Modify(modification, *stream.table, std::numeric_limits<size_t>::max());
  flow_.Publish(stream, clock);
}

}  // namespace weir
