// Aligns rows of text under a header, for people to read.
//
// A row is a string of cells. It holds no control characters but the marks that start its cells.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/types/datum.h"

namespace weir {

void AppendTextCell(std::string_view text, std::string& row);
void AppendValueCell(Datum value, std::string& row);

class Grid {
 public:
  Grid() = default;
  explicit Grid(std::string_view header);

  // Widens the columns as the row needs, and returns whether it needed that.
  bool Fit(std::string_view row);
  // Two lines: the names, and a rule.
  void AppendHeader(std::string& out) const;
  void AppendRow(std::string_view row, std::string& out) const;

  const std::string& header() const { return header_; }

 private:
  std::string header_;
  std::vector<size_t> widths_;
};

}  // namespace weir
