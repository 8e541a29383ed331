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

// Where finished text goes. It may throw.
using Write = std::function<void(std::string_view)>;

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

  // These three may be called from many threads at once.
  virtual Layout LayOut(std::span<const std::string> column_names) const = 0;
  virtual void AppendStart(std::string_view query, std::string& out) const = 0;
  virtual void AppendValue(Datum value, std::string& out) const = 0;

  // Takes whole lines.
  virtual void Print(std::string_view encoded) = 0;
};

// What is going to be printed, for the formats that must know in advance.
struct ResultColumns {
  std::vector<std::vector<std::string>> lists;  // The column names of each kind of result.
  bool many_queries = false;
};

// {"query":"q17","diff":1,"row":{"id":5,"price":10.5}}
std::unique_ptr<Printer> MakeJsonLinesPrinter(Write write);
// One header, written at once, with every query's columns. Throws if there are too many.
std::unique_ptr<Printer> MakeCsvPrinter(const ResultColumns& columns, Write write);
// Aligned for people, with a header wherever the columns change.
std::unique_ptr<Printer> MakeTablePrinter(const ResultColumns& columns, Write write);

// The names with "_2", "_3" and so on added to repeats, for formats that find a column by its name.
std::vector<std::string> WithoutRepeats(std::span<const std::string> names);

}  // namespace weir
