// Gives effect to the statements that change the rows of tables, and has them journalled.
#pragma once

#include <atomic>
#include <string_view>

#include "engine/dataflow.h"
#include "engine/feeds.h"
#include "engine/journal.h"

namespace weir {

// Used only between steps.
class TableWriter {
 public:
  // `journal` may be null.
  TableWriter(Dataflow& flow, Feeds& feeds, Journal* journal,
              const std::atomic<size_t>& memory_budget)
      : flow_(flow), feeds_(feeds), journal_(journal), memory_budget_(memory_budget) {}

  // A snapshot makes these statements needless, so they are no part of a change to the catalog.
  // `change`, unless it is null, is recorded as far as it has come, and begins again after this.
  void Write(const Modification& modification, std::string_view statement, CatalogChange* change);
  // Does again what was recorded with this clock.
  void Redo(const Modification& modification, int64_t clock);

 private:
  Stream& TableOf(const Modification& modification) const {
    return *flow_.catalog().FindStream(modification.table->name);
  }

  Dataflow& flow_;
  Feeds& feeds_;
  Journal* journal_;
  const std::atomic<size_t>& memory_budget_;
};

}  // namespace weir
