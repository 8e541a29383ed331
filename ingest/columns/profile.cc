#include "ingest/columns/profile.h"

#include "core/types/number.h"
#include "ingest/bytes.h"
#include "ingest/columns/times.h"

namespace weir {
namespace {

unsigned BitOf(NumberWidth width) { return 1U << static_cast<unsigned>(width); }
unsigned BitOf(NumberShape shape) {
  return BitOf(shape.is_code ? NumberWidth::kText : shape.width);
}

bool IsBoolWord(std::string_view text) {
  return EqualsIgnoringCase(text, "true") || EqualsIgnoringCase(text, "false");
}

}  // namespace

void ColumnProfile::Add(Cell cell, const Spelling& spelling) {
  if (cell.kind() == Cell::Kind::kNull || cell.text() == spelling.null) return;
  const Sight sight = Classify(cell, spelling);
  seen_ |= sight;
  if (sight != kNothing) ++values_;
  if (sight == kWords && first_word_.empty()) first_word_ = Excerpt(cell.text());
  if (sight == kNumberInString || (sight == kWords && !HasShapeOfAmount(cell.text()))) ++words_;
}

ColumnProfile::Sight ColumnProfile::Classify(Cell cell, const Spelling& spelling) {
  if (cell.kind() == Cell::Kind::kNested) return kNested;
  if (cell.kind() == Cell::Kind::kBool) return kBool;
  if (cell.kind() == Cell::Kind::kNotText) return kNothing;  // It is a reject under any type.
  const std::string_view text = TrimSpace(cell.text());
  const bool is_untyped = cell.kind() == Cell::Kind::kUntyped;
  if (spelling.time_format && spelling.time_format->ParseTimestamp(text)) {
    return AddTime(text, spelling);
  }
  if (const std::optional<NumberShape> shape = ShapeOfNumber(text)) {
    if (is_untyped && marks_.second && text.find('.') != std::string_view::npos) {
      AddGroupedNumber(text);
    } else {
      AddNumber(*shape);
    }
    return cell.kind() == Cell::Kind::kString ? kNumberInString : kNumber;
  }
  // Words settle the type, but digits may still show how a declared column is spelled.
  if (Saw(kWords) && (text.empty() || !IsDigit(text.front()))) return kWords;
  if (IsNullMarker(text)) return kNothing;
  const bool is_like_earlier_times = Saw(kTime) && ParseTimestampTz(text);
  if (is_like_earlier_times) return kTime;
  if (HasShapeOfDate(text)) return AddTime(text, spelling);
  if (is_untyped && IsBoolWord(text)) return kBool;
  if (is_untyped && AddGroupedNumber(text)) return kNumber;
  return ParseFloat64(text) ? kNonFinite : kWords;
}

void ColumnProfile::AddNumber(NumberShape shape) {
  point_widths_ |= BitOf(shape);
  comma_widths_ |= BitOf(shape);
}

bool ColumnProfile::AddGroupedNumber(std::string_view text) {
  const auto shape_with = [text](char mark) {
    const std::optional<std::string> plain = Ungroup(text, mark);
    return plain ? ShapeOfNumber(*plain) : std::nullopt;
  };
  const std::optional<NumberShape> plain = ShapeOfNumber(text);
  const std::optional<NumberShape> point = plain ? plain : shape_with('.');
  const std::optional<NumberShape> comma = shape_with(',');
  if (!point && !comma) return false;
  // Groups parted by spaces alone are more often a code than a number.
  if (!plain && text.find_first_of(".,") == std::string_view::npos &&
      text.find(' ') != std::string_view::npos) {
    return false;
  }
  marks_.first = marks_.first && point;
  marks_.second = marks_.second && comma;
  if (point) point_widths_ |= BitOf(*point);
  if (comma) comma_widths_ |= BitOf(*comma);
  if (!plain && (marks_.example.empty() || text.find(',') != std::string_view::npos)) {
    marks_.example = text;
  }
  return true;
}

ColumnProfile::Sight ColumnProfile::AddTime(std::string_view text, const Spelling& spelling) {
  const RowResult<Timestamp> time = ReadTime<Timestamp>(text, spelling);
  if (time.state() == RowState::kAmbiguousDateOrder) {
    const DateOrders orders = AllowedOrders(text);
    orders_.first = orders_.first && orders.day_first;
    orders_.second = orders_.second && orders.month_first;
    if (orders_.example.empty()) orders_.example = text;
  }
  const bool has_time =
      text.find(':') != std::string_view::npos || (time && time->micros % kMicrosPerDay != 0);
  return has_time ? kTime : kDate;
}

TypeId ColumnProfile::BestType(char decimal_mark) const {
  if (Saw(kNested)) return TypeId::kJsonb;
  if (SawOnly(kBool)) return TypeId::kBool;
  if (SawOnly(kDate | kTime)) return Saw(kTime) ? TypeId::kTimestampTz : TypeId::kDate;
  const bool is_point = decimal_mark == '.';
  if (!Saw(kNumber) || !SawOnly(kNumber | kNumberInString | kNonFinite) ||
      !(is_point ? marks_.first : marks_.second)) {
    return TypeId::kText;
  }
  const auto has = [widths = is_point ? point_widths_ : comma_widths_](NumberWidth width) {
    return (widths & BitOf(width)) != 0;
  };
  if (has(NumberWidth::kText)) return TypeId::kText;
  if (has(NumberWidth::kNumeric)) return TypeId::kNumeric;
  if (!has(NumberWidth::kFloat64) && !Saw(kNonFinite)) return TypeId::kInt64;
  return has(NumberWidth::kInt64) ? TypeId::kNumeric : TypeId::kFloat64;
}

}  // namespace weir
