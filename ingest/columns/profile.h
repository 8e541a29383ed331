// What all the values seen in one column have in common.
#pragma once

#include <cstdint>
#include <string>

#include "core/types/type.h"
#include "ingest/cell.h"
#include "ingest/columns/shapes.h"
#include "ingest/columns/spelling.h"

namespace weir {

class ColumnProfile {
 public:
  // Which of two conventions, such as day or month first, fit every value.
  struct Fit {
    bool first = true;
    bool second = true;
    // A value that cannot be read without knowing which. Empty if there was none.
    std::string example;

    bool only_first() const { return first && !second; }
    bool only_second() const { return second && !first; }
  };

  void Add(Cell cell, const Spelling& spelling);

  // The type for these values, if their numbers have this decimal mark.
  TypeId BestType(char decimal_mark) const;

  const Fit& decimal_marks() const { return marks_; }  // First the point, then the comma.
  const Fit& date_orders() const { return orders_; }   // First the day, then the month.
  bool has_words() const { return Saw(kWords); }
  bool has_only_quoted_numbers() const { return SawOnly(kNumberInString); }
  // Where most values are numbers, times or amounts such as $5: the first that is no number or
  // time.
  std::string_view misfit() const {
    return words_ * 2 < values_ ? first_word_ : std::string_view();
  }

 private:
  enum Sight : uint8_t {
    kNothing = 0,
    kBool = 1,
    kNumber = 2,
    kNumberInString = 4,
    kNonFinite = 8,
    kDate = 16,
    kTime = 32,
    kNested = 64,
    kWords = 128,
  };

  bool Saw(Sight sight) const { return (seen_ & sight) != 0; }
  bool SawOnly(unsigned sights) const { return seen_ != 0 && (seen_ & ~sights) == 0; }

  Sight Classify(Cell cell, const Spelling& spelling);
  void AddNumber(NumberShape shape);
  bool AddGroupedNumber(std::string_view text);
  Sight AddTime(std::string_view text, const Spelling& spelling);

  unsigned seen_ = 0;
  size_t values_ = 0;
  size_t words_ = 0;  // Amounts are not counted.
  std::string first_word_;
  Fit marks_;
  Fit orders_;
  // The widths seen, as bits, if the decimal mark is a point and if it is a comma.
  unsigned point_widths_ = 0;
  unsigned comma_widths_ = 0;
};

}  // namespace weir
