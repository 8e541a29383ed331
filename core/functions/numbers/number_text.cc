// to_char of numbers, for templates of the form [FM][text]digits[.digits][text].

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <concepts>
#include <limits>
#include <optional>
#include <string>

#include "core/functions/families.h"
#include "core/types/numeric.h"
#include "core/types/text.h"

namespace weir {
namespace {

constexpr Text kPlainText = "$% ";

struct NumberTemplate {
  bool trims = false;
  Text prefix;
  Text whole;  // 9, 0 and separators of groups, with a digit at each end.
  Text fraction;
  Text suffix;
};

bool IsPlace(char c) { return c == '9' || c == '0'; }

Text TakeAll(Text& text, Text characters) {
  const Text taken = text.substr(0, text.find_first_not_of(characters));
  text.remove_prefix(taken.size());
  return taken;
}

std::optional<NumberTemplate> ReadTemplate(Text text) {
  NumberTemplate form = {.trims = text.starts_with("FM") || text.starts_with("fm")};
  if (form.trims) text.remove_prefix(2);
  form.prefix = TakeAll(text, kPlainText);
  form.whole = TakeAll(text, "90,G");
  const size_t points = TakeAll(text, ".D").size();
  form.fraction = TakeAll(text, "90");
  form.suffix = TakeAll(text, kPlainText);
  const bool fits = text.empty() && !form.whole.empty() && IsPlace(form.whole.front()) &&
                    IsPlace(form.whole.back()) && points == (form.fraction.empty() ? 0 : 1) &&
                    form.fraction.size() <= kMaxNumericScale;
  return fits ? std::optional(form) : std::nullopt;
}

// The sign stands just before the first digit, and a 0 makes every place from there on a digit.
void AppendWhole(const NumberTemplate& form, bool negative, Text digits, std::string& out) {
  size_t places = std::ranges::count_if(form.whole, IsPlace);
  std::string written;
  for (const char mark : form.whole) {
    if (!IsPlace(mark)) {
      if (!written.empty()) written += ',';
    } else if (--places < digits.size()) {
      written += digits[digits.size() - 1 - places];
    } else if (mark == '0' || !written.empty()) {
      written += '0';
    }
  }
  if (negative) out.append(form.trims ? 0 : form.whole.size() - written.size(), ' ') += '-';
  if (!negative && !form.trims) out.append(form.whole.size() - written.size() + 1, ' ');
  out += written;
}

// `number` is already rounded.
RowResult<Text> Fill(const NumberTemplate& form, Text number, Arena& arena) {
  const bool negative = !TakeAll(number, "-").empty();
  std::string whole(TakeAll(number, "0123456789"));
  bool has_point = !TakeAll(number, ".").empty();
  std::string fraction(number);
  if (const size_t places = std::ranges::count_if(form.whole, IsPlace); whole.size() > places) {
    whole.assign(places, '#');
    fraction.assign(fraction.size(), '#');
    has_point = !form.fraction.empty();
  }
  if (form.trims) {
    const size_t kept = std::max(fraction.find_last_not_of('0') + 1, form.fraction.rfind('0') + 1);
    fraction.resize(std::min(kept, fraction.size()));
  }
  if (whole == "0" && !fraction.empty()) whole.clear();

  std::string text(form.prefix);
  AppendWhole(form, negative, whole, text);
  if (has_point) text += '.';
  return KeepText(text.append(fraction).append(form.suffix), arena);
}

std::optional<std::string> Rounded(Numeric value, size_t places) {
  if (!IsFinite(value)) return std::nullopt;
  // Zeros are added as text, since they need not fit a numeric's digits.
  const size_t scale = std::min<size_t>(places, value.scale);
  std::string text;
  AppendText(*Rescale(value, static_cast<int32_t>(scale)), text);
  if (scale == 0 && places > 0) text += '.';
  return text.append(places - scale, '0');
}

std::optional<std::string> Rounded(std::integral auto value, size_t places) {
  return Rounded(Numeric::Of(value), places);
}

// The fraction ends where the digits that the type always keeps do.
template <std::floating_point T>
std::optional<std::string> Rounded(T value, size_t places) {
  if (!std::isfinite(value)) return std::nullopt;
  constexpr size_t kDigits = std::numeric_limits<T>::digits10;
  const size_t whole = std::min(fmt::formatted_size("{:.0f}", std::abs(value)), kDigits);
  return fmt::format("{:.{}f}", double{value}, std::min(places, kDigits - whole));
}

template <typename T>
RowResult<Text> ToChar(Arena& arena, T value, Text text) {
  const std::optional<NumberTemplate> form = ReadTemplate(text);
  const auto number = form ? Rounded(value, form->fraction.size()) : std::nullopt;
  if (!number) return RowState::kInvalidArgument;
  return Fill(*form, *number, arena);
}

}  // namespace

void AddNumberTextFunctions(Registry& registry) {
  registry.BeginSection("Text");
  registry.Add<ToChar<Numeric>>(
      {"to_char",
       "Writes a number by a template: `9` is a digit or a space, `0` a digit, `,` and `.` are "
       "themselves, and `FM` at the start drops the padding.",
       "to_char(1234.5, 'FM$999,990.00')", "$1,234.50"});
  registry.Add<ToChar<int32_t>>({"to_char"});
  registry.Add<ToChar<int64_t>>({"to_char"});
  registry.Add<ToChar<float>>({"to_char"});
  registry.Add<ToChar<double>>({"to_char"});
}

}  // namespace weir
