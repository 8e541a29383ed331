#include "egress/grid.h"

#include <algorithm>

#include "core/printable.h"
#include "core/types/codec.h"

namespace weir {
namespace {

constexpr char kTextMark = '\t';
constexpr char kNumberMark = '\x1F';
// A longer cell is printed whole, but does not widen its column.
constexpr size_t kMaxColumnWidth = 120;

bool IsMark(char c) { return c == kTextMark || c == kNumberMark; }

struct Cell {
  std::string_view text;
  bool is_number;
};

Cell TakeCell(std::string_view& row) {
  const Cell cell = {{row.begin() + 1, std::find_if(row.begin() + 1, row.end(), IsMark)},
                     row.front() == kNumberMark};
  row.remove_prefix(1 + cell.text.size());
  return cell;
}

}  // namespace

void AppendTextCell(std::string_view text, std::string& row) {
  row += kTextMark;
  AppendPrintable(text, row);
}

void AppendValueCell(Datum value, std::string& row) {
  if (value.is_null()) return AppendTextCell("NULL", row);
  if (value.type() >= TypeId::kInt16 && value.type() <= TypeId::kFloat64) {
    row += kNumberMark;
    return AppendText(value, row);
  }
  std::string text;
  AppendText(value, text);
  AppendTextCell(text, row);
}

Grid::Grid(std::string_view header)
    : header_(header), widths_(std::ranges::count_if(header, IsMark)) {
  Fit(header);
}

bool Grid::Fit(std::string_view row) {
  bool widened = false;
  for (size_t& width : widths_) {
    const size_t needed = std::min(DisplayWidth(TakeCell(row).text), kMaxColumnWidth);
    widened |= needed > width;
    width = std::max(width, needed);
  }
  return widened;
}

void Grid::AppendHeader(std::string& out) const {
  AppendRow(header_, out);
  for (size_t i = 0; i < widths_.size(); ++i)
    out.append(i == 0 ? "" : "+").append(widths_[i] + 2, '-');
  out += '\n';
}

void Grid::AppendRow(std::string_view row, std::string& out) const {
  for (size_t i = 0; i < widths_.size(); ++i) {
    const Cell cell = TakeCell(row);
    const size_t padding = widths_[i] - std::min(widths_[i], DisplayWidth(cell.text));
    out += i == 0 ? " " : " | ";
    if (cell.is_number) out.append(padding, ' ');
    out += cell.text;
    if (!cell.is_number && !row.empty()) out.append(padding, ' ');
  }
  out += '\n';
}

}  // namespace weir
