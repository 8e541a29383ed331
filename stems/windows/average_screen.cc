#include "stems/windows/average_screen.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/types/numeric.h"

namespace weir::windows {
namespace {

constexpr size_t kMostRowsRead = 256;
constexpr double kRounding = 1e-9;

bool IsNumber(TypeId type) { return type >= TypeId::kInt16 && type <= TypeId::kFloat64; }

}  // namespace

std::optional<AverageScreen> AverageScreen::For(const Cell& cell, uint32_t screen,
                                                const Cells& cells, const HeldRows& held,
                                                int64_t time) {
  AverageScreen second;
  second.screen_ = &cell.screens[screen];
  if (!second.screen_->averages() || held.empty()) return std::nullopt;
  const uint32_t column = *second.screen_->column();
  second.type_ = cells.input()[column].id;
  second.ranged_ = cell.ladder != nullptr;
  second.offset_ = second.ranged_ ? 2 : 1;
  for (const uint16_t earlier : cell.columns) {
    if (earlier == column) break;
    second.offset_ += WordsOf(cells.input()[earlier].id);
  }
  second.stride_ = held.stride();
  if (!IsNumber(second.type_) || second.offset_ >= second.stride_) return std::nullopt;
  second.first_ = held.From(kBeginningOfTime);
  second.end_ = held.From(time + 1);
  second.time_ = time;
  return second;
}

bool AverageScreen::MayReach(const Seat& seat, int64_t pane_start) const {
  double total = 0;
  size_t read = 0;
  for (const Word* row = end_; row != first_ && ++read < kMostRowsRead;) {
    row -= stride_;
    if (*row < pane_start) break;
    if (ranged_ && row[1] < seat.rung) continue;
    const double value = ValueOf(row);
    const double excess = screen_->Oriented(value) - seat.threshold + (std::abs(value) * kRounding);
    // Any of the rows with the alarm's time may be the one.
    total += *row == time_ ? std::max(excess, 0.0) : excess;
    if (total < 0) return false;
  }
  return true;
}

double AverageScreen::ValueOf(const Word* row) const {
  return VisitType(type_, [&]<typename T>(T value) {
    std::memcpy(static_cast<void*>(&value), row + offset_, WidthOf(kTypeIdOf<T>));
    if constexpr (std::is_same_v<T, Numeric>) {
      return ToDouble(value);
    } else if constexpr (std::is_arithmetic_v<T>) {
      return static_cast<double>(value);
    } else {
      return std::nan("");
    }
  });
}

}  // namespace weir::windows
