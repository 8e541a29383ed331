// ParseJsonb. It uses simdjson's On Demand interface, which alone gives a number's own digits, and
// visits every value, since that interface checks only what it visits.
#include <simdjson.h>

#include <cstring>
#include <limits>
#include <string>

#include "core/limits.h"
#include "core/types/json/builder.h"
#include "core/types/jsonb.h"

namespace weir {
namespace {

namespace ondemand = simdjson::ondemand;

constexpr RowState kValid = RowState::kValue;
constexpr RowState kInvalid = RowState::kInvalidJson;

// A token runs up to the next one.
Text TrimmedToken(ondemand::value& value) {
  Text token = value.raw_json_token();
  const auto is_space = [](char c) { return c == ' ' || c == '\n' || c == '\r' || c == '\t'; };
  while (!token.empty() && is_space(token.back())) token.remove_suffix(1);
  return token;
}

class Transcriber {
 public:
  Transcriber(Text text, JsonbBuilder& builder)
      : builder_(builder), may_hold_nul_(text.find("\\u0000") != Text::npos) {}

  // `depth` counts the containers around the value.
  RowState AddValue(ondemand::value& value, size_t depth) {
    auto type = ondemand::json_type::null;
    if (value.type().get(type) != simdjson::SUCCESS) return kInvalid;
    switch (type) {
      case ondemand::json_type::array:
        return depth < kMaxJsonDepth ? AddArray(value, depth + 1) : RowState::kJsonTooDeep;
      case ondemand::json_type::object:
        return depth < kMaxJsonDepth ? AddObject(value, depth + 1) : RowState::kJsonTooDeep;
      case ondemand::json_type::string: {
        Text text;
        if (value.get_string().get(text) != simdjson::SUCCESS || HoldsNul(text)) return kInvalid;
        builder_.AddString(text);
        return kValid;
      }
      case ondemand::json_type::number:
        return builder_.AddNumber(TrimmedToken(value));
      case ondemand::json_type::boolean:
      case ondemand::json_type::null:
        break;
    }
    return AddLiteral(TrimmedToken(value));
  }

 private:
  bool HoldsNul(Text text) const { return may_hold_nul_ && text.find('\0') != Text::npos; }

  RowState AddLiteral(Text token) {
    if (token == "null") {
      builder_.AddNull();
    } else if (token == "true" || token == "false") {
      builder_.AddBool(token == "true");
    } else {
      return kInvalid;
    }
    return kValid;
  }

  RowState AddArray(ondemand::value& value, size_t depth) {
    ondemand::array array;
    if (value.get_array().get(array) != simdjson::SUCCESS) return kInvalid;
    builder_.BeginArray();
    for (auto item : array) {
      if (item.error() != simdjson::SUCCESS) return kInvalid;
      if (const RowState state = AddValue(item.value_unsafe(), depth); state != kValid)
        return state;
    }
    builder_.End();
    return kValid;
  }

  RowState AddObject(ondemand::value& value, size_t depth) {
    ondemand::object object;
    if (value.get_object().get(object) != simdjson::SUCCESS) return kInvalid;
    builder_.BeginObject();
    for (auto member : object) {
      Text key;
      if (member.unescaped_key().get(key) != simdjson::SUCCESS || HoldsNul(key)) return kInvalid;
      builder_.AddKey(key);
      const RowState state = AddValue(member.value_unsafe().value(), depth);
      if (state != kValid) return state;
    }
    builder_.End();
    return kValid;
  }

  JsonbBuilder& builder_;
  bool may_hold_nul_;
};

// Pads the text and puts it in brackets, so that a scalar on its own needs no separate handling.
simdjson::padded_string_view Bracket(Text text, std::string& buffer) {
  const size_t size = text.size() + 2;
  if (buffer.size() < size + simdjson::SIMDJSON_PADDING) {
    buffer.resize(size + simdjson::SIMDJSON_PADDING);
  }
  buffer[0] = '[';
  text.copy(&buffer[1], text.size());
  buffer[size - 1] = ']';
  return simdjson::padded_string_view(buffer.data(), size, buffer.size());
}

}  // namespace

RowResult<Jsonb> ParseJsonb(Text text, Arena& arena) {
  if (text.size() > kMaxRecordBytes) return RowState::kValueTooLarge;
  thread_local ondemand::parser parser;
  thread_local std::string buffer;
  ondemand::document document;
  ondemand::array brackets;
  if (parser.iterate(Bracket(text, buffer)).get(document) != simdjson::SUCCESS ||
      document.get_array().get(brackets) != simdjson::SUCCESS) {
    return kInvalid;
  }
  JsonbBuilder& builder = JsonbBuilder::ForThisThread();
  size_t values = 0;
  for (auto item : brackets) {
    if (item.error() != simdjson::SUCCESS || ++values > 1) return kInvalid;
    const RowState state = Transcriber(text, builder).AddValue(item.value_unsafe(), 0);
    if (state != kValid) return state;
  }
  const bool at_end = document.current_location().error() == simdjson::OUT_OF_BOUNDS;
  if (values == 0 || !at_end) return kInvalid;
  // The binary form of a record that is within its limit may be larger than the text.
  return builder.Finish(arena, std::numeric_limits<size_t>::max());
}

}  // namespace weir
