#include "ingest/formats/json/value.h"

#include <simdjson.h>

#include "core/limits.h"
#include "ingest/formats/json/extent.h"
#include "ingest/formats/json/scalar.h"

namespace weir {
namespace {

namespace ondemand = simdjson::ondemand;
using simdjson::error_code;
using simdjson::SUCCESS;

static_assert(simdjson::SIMDJSON_PADDING <= Arena::kPadding);

JsonProblem Explain(error_code error) {
  switch (error) {
    case SUCCESS:
      return {};
    case simdjson::DEPTH_ERROR:
      return JsonTooDeep();
    case simdjson::UTF8_ERROR:
      return kJsonNotUtf8;
    case simdjson::NUMBER_ERROR:
      return kJsonBadScalar;
    case simdjson::STRING_ERROR:
      return "invalid JSON: a string has a bad escape";
    case simdjson::UNESCAPED_CHARS:
      return kJsonControl;
    default:
      return kJsonMisplaced;
  }
}

ondemand::parser& ThreadParser() {
  thread_local ondemand::parser parser;
  // Unescaping needs a parser that has been set up, to whatever size.
  if (parser.capacity() == 0 && parser.allocate(Arena::kPadding) != SUCCESS) throw std::bad_alloc();
  return parser;
}

// On Demand checks only what it is asked for, so this asks for everything.
struct Validation {
  error_code Check(ondemand::value& value, size_t depth) const {
    const std::string_view token = value.raw_json_token();
    if (token.empty()) return simdjson::TAPE_ERROR;
    if (token.front() == '"') {
      return has_escapes ? value.get_string().error() : value.get_raw_json_string().error();
    }
    if (token.front() == '{') return CheckMembers(value.get_object(), depth + 1);
    if (token.front() == '[') return CheckElements(value.get_array(), depth + 1);
    // simdjson's own numbers are limited to 64 bits.
    Cell cell;
    const char* stop = ScanUnquotedJson(token.data(), EndOf(token), cell);
    const bool is_whole = stop != nullptr && SkipSpace(stop, EndOf(token)) == EndOf(token);
    return is_whole ? SUCCESS : simdjson::NUMBER_ERROR;
  }

  error_code CheckMembers(simdjson::simdjson_result<ondemand::object> found, size_t depth) const {
    if (depth > kMaxJsonDepth) return simdjson::DEPTH_ERROR;
    SIMDJSON_TRY(found.error());
    ondemand::object& object = found.value_unsafe();
    for (auto member : object) {
      SIMDJSON_TRY(member.error());
      ondemand::field& field = member.value_unsafe();
      if (has_escapes) SIMDJSON_TRY(field.unescaped_key().error());
      SIMDJSON_TRY(Check(field.value(), depth));
    }
    return SUCCESS;
  }

  error_code CheckElements(simdjson::simdjson_result<ondemand::array> found, size_t depth) const {
    if (depth > kMaxJsonDepth) return simdjson::DEPTH_ERROR;
    SIMDJSON_TRY(found.error());
    ondemand::array& array = found.value_unsafe();
    for (auto element : array) {
      SIMDJSON_TRY(element.error());
      SIMDJSON_TRY(Check(element.value_unsafe(), depth));
    }
    return SUCCESS;
  }

  bool has_escapes;
};

}  // namespace

JsonProblem CheckNestedJson(std::string_view value) {
  constexpr size_t kDepth = 2;  // The record itself is the first level.
  ondemand::document document;
  const error_code error =
      ThreadParser().iterate(value, value.size() + Arena::kPadding).get(document);
  if (error != SUCCESS) return Explain(error);
  const Validation validation = {value.find('\\') != std::string_view::npos};
  return Explain(value.front() == '{' ? validation.CheckMembers(document.get_object(), kDepth)
                                      : validation.CheckElements(document.get_array(), kDepth));
}

JsonProblem UnescapeJson(std::string_view contents, Arena& arena, Cell& cell) {
  auto* out = arena.Allocate<uint8_t>(contents.size() + simdjson::SIMDJSON_PADDING);
  const ondemand::raw_json_string raw(reinterpret_cast<const uint8_t*>(contents.data()));
  std::string_view text;
  const error_code error = ThreadParser().unescape(raw, out).get(text);
  const bool has_nul = text.find('\0') != std::string_view::npos;
  cell = {has_nul ? Cell::Kind::kNotText : Cell::Kind::kString, text};
  return Explain(error);
}

}  // namespace weir
