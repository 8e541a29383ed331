// Turns results into lines of text, in two halves: any worker encodes a step's results, and the
// encoded lines are then printed in the order of the steps.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/types/datum.h"

namespace weir {

class CurrentResults;

// Where finished text goes. It may throw.
using Write = std::function<void(std::string_view)>;
// Text is passed on once there is this much of it.
inline constexpr size_t kFlushBytes = size_t{4} << 20;

struct ScreenSize {
  bool operator==(const ScreenSize&) const = default;

  size_t lines = 0;
  size_t columns = 0;
};

// One output format. A line is the query's start, then each cell's prefix and value, then the
// suffix.
class Printer {
 public:
  struct Layout {
    struct Cell {
      std::string prefix;
      uint32_t column;
    };
    std::vector<Cell> cells;
    std::string suffix;
  };

  virtual ~Printer() = default;

  // These four may be called from many threads at once.
  virtual Layout LayOut(std::span<const std::string> column_names) const = 0;
  virtual void AppendStart(std::string_view query, int diff, std::string& out) const = 0;
  virtual void AppendValue(Datum value, std::string& out) const = 0;
  // Where it adds up the changes of changing results, if it shows their rows in place of a line for
  // each change. What it is given to print is then in the form that CurrentResults reads.
  virtual CurrentResults* held() const { return nullptr; }

  // The part of a line that follows its start. `value_of` takes the number of a column.
  template <typename ValueOf>
  void AppendCells(const Layout& layout, ValueOf value_of, std::string& out) const {
    for (const Layout::Cell& cell : layout.cells) {
      out += cell.prefix;
      AppendValue(value_of(cell.column), out);
    }
    out += layout.suffix;
  }

  // Takes what an Encoder made.
  virtual void Print(std::string_view encoded) = 0;
  // The held rows as they stand, in whole lines that fit. One other thread may ask while Print
  // runs.
  virtual std::string Preview(ScreenSize /*room*/) { return {}; }
  // Prints the held rows. Call it once, at the end of a run.
  virtual void Finish() {}
};

// What is going to be printed, for the formats that must know in advance.
struct ResultColumns {
  std::vector<std::vector<std::string>> lists;  // The column names of each kind of result.
  bool many_queries = false;
  bool changes = false;  // Some query may take rows back.
  bool live = false;     // Some source never ends.
};

// {"query":"q17","diff":1,"row":{"id":5,"price":10.5}}
std::unique_ptr<Printer> MakeJsonLinesPrinter(Write write);
// One header, written at once, with every query's columns. Throws if there are too many. A changing
// result gives its final rows; but live input has no end, so there every line starts with its diff.
std::unique_ptr<Printer> MakeCsvPrinter(const ResultColumns& columns, Write write);
// Aligned for people, with a header wherever the columns change. Holds changing results.
std::unique_ptr<Printer> MakeTablePrinter(const ResultColumns& columns, Write write);

// The names with "_2", "_3" and so on added to repeats, for formats that find a column by its name.
std::vector<std::string> WithoutRepeats(std::span<const std::string> names);

}  // namespace weir
