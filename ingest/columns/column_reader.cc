#include "ingest/columns/column_reader.h"

#include <fmt/format.h>

#include <bit>
#include <cstring>
#include <limits>
#include <type_traits>
#include <vector>

#include "core/types/array.h"
#include "core/types/array_text.h"
#include "core/types/codec.h"
#include "core/types/json_text.h"
#include "core/types/jsonb.h"
#include "core/types/number.h"
#include "core/types/numeric.h"
#include "core/types/text.h"
#include "ingest/bytes.h"
#include "ingest/columns/shapes.h"
#include "ingest/columns/times.h"

namespace weir {
namespace {

template <typename T>
concept Integer = std::is_integral_v<T> && !std::is_same_v<T, bool>;
template <typename T>
concept Number = Integer<T> || std::is_floating_point_v<T> || std::is_same_v<T, Numeric>;

// An integer written as 12.0 or 1e3.
template <Integer T>
RowResult<T> ReadWholeDecimal(Text text) {
  const std::optional<NumberShape> shape = ShapeOfNumber(TrimSpace(text));
  if (!shape) return RowState::kInvalidText;
  const RowResult<Numeric> number = ParseNumeric(text);
  if (!number) return number.state();
  const Numeric whole = TrimScale(*number);
  // Digits past those that a numeric holds have been rounded away.
  if (whole.scale != 0 || shape->width == NumberWidth::kText) return RowState::kInvalidText;
  const __int128 digits = whole.digits();
  if (digits < std::numeric_limits<T>::min() || digits > std::numeric_limits<T>::max()) {
    return RowState::kOverflow;
  }
  return static_cast<T>(digits);
}

// What one column needs to read its cells.
struct Conversion {
  Type type;
  const Spelling& spelling;
  Arena& arena;

  template <typename T>
  RowResult<T> Read(Cell cell) const {
    if (cell.kind() == Cell::Kind::kNull || cell.text() == spelling.null) return std::nullopt;
    if (cell.kind() == Cell::Kind::kNotText) return RowState::kInvalidText;
    const RowResult<T> value = Convert<T>(cell);
    if (value) [[likely]] {
      return spelling.type_is_guess && Alters<T>(cell) ? RowState::kInvalidArgument : value;
    }
    return !std::is_same_v<T, Text> && IsNullMarker(cell.text()) ? std::nullopt : value;
  }

  template <typename T>
  RowResult<T> Convert(Cell cell) const {
    if constexpr (Number<T>) {
      return ToNumber<T>(cell);
    } else if constexpr (std::is_same_v<T, Date>) {
      return ReadTime<T>(cell.text(), spelling);
    } else if constexpr (AnyTimestamp<T>) {
      const RowResult<T> time = ReadTime<T>(cell.text(), spelling);
      return time && type.modifier != Type::kNoModifier ? ApplyModifier(*time, type) : time;
    } else if constexpr (std::is_same_v<T, Text>) {
      const Text text =
          cell.kind() == Cell::Kind::kNested ? MinifyJson(cell.text(), arena) : cell.text();
      return ApplyModifier(text, type);
    } else if constexpr (std::is_same_v<T, bool>) {
      return ParseBool(cell.text());
    } else if constexpr (std::is_same_v<T, Jsonb>) {
      return ToJsonb(cell);
    } else if constexpr (std::is_same_v<T, Array>) {
      return ToArray(cell);
    } else {
      return ParseAny<T>(cell.text());
    }
  }

  template <typename T>
  RowResult<T> ParseAny(Text text) const {
    const RowResult<Datum> datum = ParseDatum(text, type, arena);
    if (!datum) return datum.state();
    return datum->As<T>();
  }

  template <Number T>
  RowResult<T> ParsePlain(Text text) const {
    if constexpr (Integer<T>) {
      const RowResult<int64_t> wide = ParseInt64(text);
      if (wide && static_cast<T>(*wide) == *wide) return static_cast<T>(*wide);
      return ReadWholeDecimal<T>(text);
    } else if constexpr (std::is_same_v<T, float>) {
      return ParseFloat32(text);
    } else if constexpr (std::is_same_v<T, double>) {
      return ParseFloat64(text);
    } else {
      const RowResult<Numeric> number = ParseNumeric(text);
      return number ? ApplyModifier(*number, type) : number;
    }
  }

  template <Number T>
  RowResult<T> ToNumber(Cell cell) const {
    if (!spelling.decimal_mark || cell.is_json()) return ParsePlain<T>(cell.text());
    if (const auto plain = Ungroup(cell.text(), *spelling.decimal_mark)) {
      return ParsePlain<T>(arena.Copy(*plain));
    }
    const bool misuses_point = spelling.decimal_mark == ',' && cell.text().find('.') != Text::npos;
    return misuses_point ? RowState::kInvalidText : ParsePlain<T>(cell.text());
  }

  RowResult<Jsonb> ToJsonb(Cell cell) const {
    if (cell.kind() != Cell::Kind::kString) return ParseJsonb(cell.text(), arena);
    std::string quoted;
    AppendJson(cell, quoted);
    return ParseJsonb(quoted, arena);
  }

  RowResult<Array> ToArray(Cell cell) const {
    if (!cell.text().starts_with('[')) {
      return cell.is_json() ? RowState::kInvalidText : ParseArray(cell.text(), type, arena);
    }
    const RowResult<Jsonb> json = ParseJsonb(cell.text(), arena);
    if (!json) return json.state();
    const JsonItems items(*json);
    Vector values = Vector::Allocate(type.Element(), items.size(), arena);
    std::vector<Datum> elements;
    for (uint32_t i = 0; i < items.size(); ++i) {
      const Cell item = CellOf(items.value(i));
      VisitType(type.element, [&]<typename T>(T) {
        values.Set(i, Conversion{type.Element(), spelling, arena}.Read<T>(item));
      });
      if (IsError(values.state(i))) return values.state(i);
      elements.push_back(values.GetDatum(i));
    }
    return MakeArray(type.element, elements, arena);
  }

  Cell CellOf(Jsonb value) const {
    if (KindOf(value) == JsonKind::kNull) return {};
    if (KindOf(value) == JsonKind::kString) return {Cell::Kind::kString, StringOf(value)};
    if (KindOf(value) == JsonKind::kNumber) return {Cell::Kind::kNumber, NumberOf(value)};
    std::string json;
    AppendJson(value, json);
    return {IsContainer(value) ? Cell::Kind::kNested : Cell::Kind::kBool, arena.Copy(json)};
  }

  // Whether inference, had it seen this readable cell, would have chosen a wider type.
  template <typename T>
  bool Alters(Cell cell) const {
    if constexpr (Number<T>) {
      const std::optional<NumberShape> shape = ShapeOfNumber(cell.text());
      if (!shape) return false;
      const bool is_rounded = std::is_floating_point_v<T> &&
                              shape->width != NumberWidth::kSmallInteger &&
                              shape->width != NumberWidth::kFloat64;
      return shape->is_code || shape->width == NumberWidth::kText || is_rounded;
    } else if constexpr (std::is_same_v<T, Date>) {
      const RowResult<Timestamp> time = ReadTime<Timestamp>(cell.text(), spelling);
      return time && time->micros % kMicrosPerDay != 0;
    } else {
      return false;
    }
  }
};

// One to eight digits, read from padded text in a few steps however many there are.
[[gnu::always_inline]] inline std::optional<uint32_t> ReadFewDigits(Text text) {
  constexpr uint64_t kEachByte = 0x0101010101010101;
  uint64_t word = 0;
  if (std::endian::native != std::endian::little || text.size() - 1 >= sizeof word) {
    return std::nullopt;
  }
  std::memcpy(&word, text.data(), sizeof word);
  word = (word ^ ('0' * kEachByte)) << (8 * (sizeof word - text.size()));
  if (((word | (word + ((0x80 - 10) * kEachByte))) & kHighBits) != 0) return std::nullopt;
  // Neighbours are joined into numbers of two digits, then four, then eight.
  word = ((word * 10) + (word >> 8)) & 0x00FF00FF00FF00FF;
  word = ((word * 100) + (word >> 16)) & 0x0000FFFF0000FFFF;
  return static_cast<uint32_t>((word * 10'000) + (word >> 32));
}

// Such as -52.123456. Its digits and their power of ten are both exact as doubles, so one division
// rounds it correctly.
std::optional<double> ReadShortDecimal(Text text) {
  static constexpr uint32_t kPowers[] = {1,       10,        100,        1000,       10'000,
                                         100'000, 1'000'000, 10'000'000, 100'000'000};
  if (text.empty()) return std::nullopt;
  const bool negative = text[0] == '-';
  text.remove_prefix(negative ? 1 : 0);
  const size_t point = std::countr_zero(BitsOf(LoadLanes(text.data()) == '.'));
  if (point >= std::min<size_t>(text.size(), 8)) return std::nullopt;
  const Text decimals = text.substr(point + 1);
  const std::optional<uint32_t> whole = ReadFewDigits(text.substr(0, point));
  const std::optional<uint32_t> fraction = ReadFewDigits(decimals);
  if (!whole || !fraction) return std::nullopt;
  const uint32_t power = kPowers[decimals.size()];
  const double value = static_cast<double>((int64_t{*whole} * power) + *fraction) / power;
  return negative ? -value : value;
}

// Tries PostgreSQL's own spelling of the commonest types, which is what most cells have.
template <typename T>
bool ReadPlain(const Cell& cell, const Spelling& spelling, Vector& out, uint32_t row) {
  const auto keep = [&](const RowResult<T>& value) {
    if (value) out.Set(row, *value);
    return static_cast<bool>(value);
  };
  if constexpr (std::is_same_v<T, Text>) {
    if (cell.kind() == Cell::Kind::kString || cell.kind() == Cell::Kind::kUntyped) {
      out.Set(row, cell.text());
      return true;
    }
  } else if constexpr (std::is_same_v<T, int64_t> || std::is_same_v<T, int32_t>) {
    if (const auto number = ReadFewDigits(cell.text())) return keep(static_cast<T>(*number));
    if constexpr (std::is_same_v<T, int64_t>) return keep(ParseInt64(cell.text()));
    if constexpr (std::is_same_v<T, int32_t>) return keep(ParseInt32(cell.text()));
  } else if constexpr (std::is_same_v<T, double>) {
    if (const auto number = ReadShortDecimal(cell.text())) return keep(*number);
    return keep(ParseFloat64(cell.text()));
  } else if constexpr (AnyTimestamp<T>) {
    return cell.kind() != Cell::Kind::kNull && keep(ReadTime<T>(cell.text(), spelling));
  }
  return false;
}

template <typename T>
RowState ReadCells(const Conversion& conversion, const Cell* cells, size_t stride, Vector out) {
  const Spelling& spelling = conversion.spelling;
  const bool is_plain = conversion.type.modifier == Type::kNoModifier && !spelling.null &&
                        !(Number<T> && (spelling.decimal_mark || spelling.type_is_guess));
  RowState worst = RowState::kValue;
  for (uint32_t row = 0; row < out.size(); ++row, cells += stride) {
    if (is_plain && ReadPlain<T>(*cells, spelling, out, row)) continue;
    out.Set(row, conversion.Read<T>(*cells));
    worst = std::max(worst, out.state(row));
  }
  return worst;
}

}  // namespace

bool ColumnReader::Read(const Cell* cells, size_t stride, Vector& out, Arena& arena) const {
  return Accepts(VisitType(column_.type.id, [&]<typename T>(T) {
    return ReadCells<T>({column_.type, spelling_, arena}, cells, stride, out);
  }));
}

std::string_view ColumnReader::Advice(Cell cell, RowState state) const {
  if (state == RowState::kUnknownUnit) {
    return "; set epoch_unit to 's', 'ms', 'us' or 'ns' if it counts from 1970, or have a "
           "spreadsheet export it as a date";
  }
  if (state == RowState::kAmbiguousDateOrder) return "; set date_order to 'dmy' or 'mdy'";
  if (state == RowState::kInvalidJson && cell.text().find("\\u0000") != Text::npos) {
    return "; it cannot hold a NUL character";
  }
  if (spelling_.type_is_guess) return "; the type was guessed from the first rows, so declare it";
  const std::string_view text = cell.text();
  return VisitType(column_.type.id, [&]<typename T>(T) -> std::string_view {
    if (state == RowState::kDatetimeOverflow && ShapeOfNumber(text)) {
      return "; check option \"epoch_unit\"";
    }
    if (std::is_same_v<T, Date> || AnyTimestamp<T>) {
      return spelling_.time_format ? "; it must fit option \"time_format\""
                                   : "; option \"time_format\" reads other spellings";
    }
    if (!Number<T> || cell.is_json() || (ShapeOfNumber(text) && spelling_.decimal_mark != ',')) {
      return "";
    }
    return Ungroup(text, '.') || Ungroup(text, ',') ? "; set decimal to '.' or ','" : "";
  });
}

std::string ColumnReader::Explain(Cell cell, RowState state) const {
  const std::string name = Excerpt(column_.name);
  if (state == RowState::kNull) return fmt::format("column {} is NOT NULL but has no value", name);
  if (cell.kind() == Cell::Kind::kNotText) {
    const bool has_nul = cell.text().find('\0') != Text::npos;
    return fmt::format("column {}: the value {}", name,
                       has_nul ? "has a NUL character" : "is not valid UTF-8; convert the input");
  }
  std::string_view problem = "is not a valid";
  switch (state) {
    case RowState::kOverflow:
    case RowState::kDatetimeOverflow:
      problem = "is out of range for";
      break;
    case RowState::kStringTooLong:
    case RowState::kValueTooLarge:
      problem = "is too long for";
      break;
    case RowState::kUnknownUnit:
    case RowState::kAmbiguousDateOrder:
      problem = "is ambiguous as a";
      break;
    case RowState::kInvalidArgument:
      problem = "would be altered as a";
      break;
    default:
      break;
  }
  return fmt::format("column {}: {} {} {}{}", name, Excerpt(cell.text()), problem,
                     ToString(column_.type), Advice(cell, state));
}

void AppendJson(Cell cell, std::string& out) {
  if (cell.kind() == Cell::Kind::kNull) {
    out += "null";
  } else if (cell.is_json()) {
    out += cell.text();
  } else {
    AppendJsonString(cell.text(), out);
  }
}

}  // namespace weir
