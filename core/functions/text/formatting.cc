#include <fmt/format.h>
#include <openssl/evp.h>

#include <array>
#include <charconv>
#include <optional>
#include <string>

#include "core/functions/families.h"
#include "core/functions/text/text_builder.h"
#include "core/types/ascii.h"
#include "core/types/codec.h"
#include "core/types/operations.h"

namespace weir {
namespace {

// As the value is output. NULL is empty.
std::string Output(Datum value) {
  std::string text;
  if (!value.is_null()) AppendText(value, text);
  return text;
}

// As the value is cast to text, which for two types is fuller than their output.
std::string CastToText(Datum value) {
  if (value.type() == TypeId::kBool) return value.As<bool>() ? "true" : "false";
  if (value.type() == TypeId::kInet) return Output(Datum::Of(Cidr{value.As<Inet>()}));
  return Output(value);
}

RowResult<Text> Concatenate(Arena& arena, Text a, Text b) { return Join({a, b}, arena); }
RowResult<Text> AppendValue(Arena& arena, Text a, Anything b) {
  return Join({a, CastToText(b)}, arena);
}
RowResult<Text> PrependValue(Arena& arena, Anything a, Text b) {
  return Join({CastToText(a), b}, arena);
}

RowResult<Text> ConcatWith(Arena& arena, Text separator, Variadic<Anything> values) {
  TextBuilder result;
  Text before;
  for (size_t i = 0; i < values.size() && !result.too_large(); ++i) {
    if (values[i].is_null()) continue;
    result.Append(std::exchange(before, separator));
    result.Append(Output(values[i]));
  }
  return result.Finish(arena);
}

RowResult<Text> Concat(Arena& arena, Variadic<Anything> values) {
  return ConcatWith(arena, "", values);
}

std::string Quote(Text text) {
  std::string quoted = text.find('\\') == Text::npos ? "'" : "E'";
  for (const char c : text) quoted.append(c == '\'' || c == '\\' ? 2 : 1, c);
  return quoted + '\'';
}

RowResult<Text> QuoteLiteral(Arena& arena, Anything value) {
  return KeepText(Quote(CastToText(value)), arena);
}

RowResult<Text> QuoteNullable(Arena& arena, Nullable<Anything> value) {
  return value ? QuoteLiteral(arena, *value) : Text("NULL");
}

// Expands %[position$][-][width | *[position$]]type.
class Formatter {
 public:
  Formatter(Text format, Variadic<Anything> values) : rest_(format), values_(values) {}

  RowResult<Text> Run(Arena& arena) {
    for (size_t at = rest_.find('%'); at != Text::npos && !out_.too_large(); at = rest_.find('%')) {
      out_.Append(rest_.substr(0, at));
      rest_.remove_prefix(at + 1);
      if (Take('%')) {
        out_.Append("%");
      } else if (!Convert()) {
        return RowState::kInvalidArgument;
      }
    }
    out_.Append(rest_);
    return out_.Finish(arena);
  }

 private:
  bool Take(char c) {
    const bool found = rest_.starts_with(c);
    if (found) rest_.remove_prefix(1);
    return found;
  }

  std::optional<int32_t> TakeNumber() {
    int32_t number = 0;
    const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), number);
    if (error != std::errc() || !IsDigit(rest_[0])) return std::nullopt;
    rest_ = Text(end, rest_.end());
    return number;
  }

  std::optional<int32_t> TakePosition() {
    const Text start = rest_;
    const std::optional<int32_t> position = TakeNumber();
    if (position && Take('$')) return position;
    rest_ = start;
    return std::nullopt;
  }

  std::optional<Datum> Argument(std::optional<int32_t> position) {
    last_used_ = position ? *position : last_used_ + 1;
    if (last_used_ == 0 || last_used_ > values_.size()) return std::nullopt;
    return values_[last_used_ - 1];
  }

  RowResult<int32_t> TakeWidth() {
    if (!Take('*')) return TakeNumber().value_or(0);
    const std::optional<Datum> width = Argument(TakePosition());
    if (!width) return RowState::kInvalidArgument;
    return width->is_null() ? 0 : ParseInt32(Output(*width));
  }

  bool Convert() {
    const std::optional<int32_t> position = TakePosition();
    bool flush_left = false;
    while (Take('-')) flush_left = true;
    const RowResult<int32_t> width = TakeWidth();
    const std::optional<Datum> value = Argument(position);
    const bool literal = Take('L');
    if (!width || !value || (!literal && !Take('s'))) return false;

    std::string text = Output(*value);
    if (literal) text = value->is_null() ? "NULL" : Quote(text);
    const size_t wanted = std::abs(int64_t{*width});
    const size_t padding = wanted - std::min(wanted, CountCharacters(text));
    flush_left |= *width < 0;
    if (!flush_left) out_.Repeat(" ", padding);
    out_.Append(text);
    if (flush_left) out_.Repeat(" ", padding);
    return true;
  }

  Text rest_;
  Variadic<Anything> values_;
  size_t last_used_ = 0;
  TextBuilder out_;
};

RowResult<Text> Format(Arena& arena, Text format, Variadic<Anything> values) {
  return Formatter(format, values).Run(arena);
}

template <typename T>
Text ToHex(Arena& arena, T value) {
  return arena.Copy(fmt::format("{:x}", static_cast<std::make_unsigned_t<T>>(value)));
}

RowResult<Text> Md5(Arena& arena, Text text) {
  std::array<uint8_t, 16> digest{};
  if (EVP_Digest(text.data(), text.size(), digest.data(), nullptr, EVP_md5(), nullptr) != 1) {
    return RowState::kInvalidArgument;
  }
  return arena.Copy(fmt::format("{:02x}", fmt::join(digest, "")));
}

}  // namespace

void AddFormattingFunctions(Registry& registry) {
  registry.BeginSection("Text");
  registry.Add<Concatenate>(
      {"||", "Joins two texts, or a text and any value but an array.", "'gate ' || 7", "gate 7"});
  registry.Add<AppendValue>({"||"});
  registry.Add<PrependValue>({"||"});
  registry.Add<Concat>(
      {"concat", "Joins values as text, skipping NULLs.", "concat('a', NULL, 2)", "a2"});
  registry.Add<ConcatWith>({"concat_ws", "`concat` with the first argument as a separator.",
                            "concat_ws('-', 'a', NULL, 2)", "a-2"});
  registry.Add<Format>({"format",
                        "Fills in `%s` with a value and `%L` with a quoted one. Each may have a "
                        "position and a width, as in `%2$-10s`.",
                        "format('%s is %L', 'name', 'O''Hara')", "name is 'O''Hara'"});
  registry.Add<QuoteLiteral>(
      {"quote_literal", "A value as a SQL string.", "quote_literal('it''s')", "'it''s'"});
  registry.Add<QuoteNullable>({"quote_nullable", "`quote_literal`, but NULL gives the word.",
                               "quote_nullable(NULL)", "NULL"});
  registry.Add<ToHex<int32_t>>({"to_hex", "An integer in hexadecimal.", "to_hex(255)", "ff"});
  registry.Add<ToHex<int64_t>>({"to_hex"});
  registry.Add<Md5>(
      {"md5", "The MD5 hash, in hexadecimal.", "md5('abc')", "900150983cd24fb0d6963f7d28e17f72"});
}

}  // namespace weir
