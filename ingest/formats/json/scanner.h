// Hands the JSON records of a chunk to a sink.
//
// Most records of a feed differ from the one before only in their values. So the bytes that led up
// to each value are remembered, and one comparison steps over a comma, a key and a colon. simdjson
// does the parsing that remains: nested values, escapes and UTF-8. It is given one value at a time,
// so that a broken record costs its neighbours nothing.
#pragma once

#include <string_view>
#include <vector>

#include "ingest/format.h"
#include "ingest/formats/json/extent.h"
#include "ingest/formats/json/value.h"

namespace weir {

// What it scans must stay in place for as long as the scanner lives.
class JsonScanner {
 public:
  explicit JsonScanner(CellSink& sink) : sink_(sink), arena_(sink.arena()) {}

  void Scan(std::string_view records, Enclosure enclosure);

 private:
  // Each returns the end of what it read, or else null, having set problem_.
  const char* ReadRecord(const char* at, const char* end);
  const char* ReadKey(const char* at, const char* end, size_t member);
  const char* ReadValue(const char* at, const char* end, Cell& cell);
  const char* ReadString(const char* at, const char* end, Arena& arena, Cell& cell);
  const char* ReadUnusualString(const char* at, const char* end, Arena& arena, Cell& cell);
  const char* ReadNested(const char* at, const char* end, Cell& cell);
  const char* Fail(JsonProblem problem);

  // Returns the end of the record.
  const char* Reject(const char* record, const char* end, Enclosure enclosure);

  CellSink& sink_;
  Arena& arena_;
  JsonProblem problem_;

  // By position, for the members last seen there. A lead is the bytes from the end of one value,
  // or the start of the record, to the start of the next.
  std::vector<std::string_view> leads_;
  std::vector<std::string_view> names_;
  std::vector<Cell> cells_;
  Arena unescaped_names_;
  size_t members_ = 0;  // Of the last record.
  bool names_changed_ = true;
};

}  // namespace weir
