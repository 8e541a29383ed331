// Hands the JSON records of a chunk to a sink.
//
// Most records of a feed differ from the one before only in their values. So simdjson parses a
// record, and the bytes between its values then serve as a template: a record that repeats them,
// around plain values, is valid and has the same keys. Any other record goes to simdjson, alone,
// so that a broken one costs its neighbours nothing.
#pragma once

#include <string_view>
#include <vector>

#include "ingest/format.h"
#include "ingest/formats/json/extent.h"
#include "ingest/formats/json/object.h"

namespace weir {

// What it scans must stay in place for as long as the scanner lives.
class JsonScanner {
 public:
  explicit JsonScanner(CellSink& sink) : sink_(sink) {}

  void Scan(std::string_view records, Enclosure enclosure);

 private:
  // Both return the end of the record. The first returns null if the template does not fit.
  const char* MatchTemplate(const char* at, const char* end);
  const char* Parse(const char* record, const char* end, Enclosure enclosure);

  CellSink& sink_;
  JsonMembers members_;
  // Those of the last valid record, whose names the sink has.
  std::vector<std::string_view> joints_;
  std::vector<Cell> cells_;
  bool is_flat_ = false;
};

}  // namespace weir
