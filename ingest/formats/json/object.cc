#include "ingest/formats/json/object.h"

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

std::string_view Explain(error_code error) {
  switch (error) {
    case simdjson::DEPTH_ERROR:
      return JsonTooDeep();
    case simdjson::UTF8_ERROR:
      return "the record is not valid UTF-8";
    case simdjson::NUMBER_ERROR:
      return "invalid JSON: an unquoted value is not a number, true, false or null";
    case simdjson::STRING_ERROR:
      return "invalid JSON: a string has a bad escape";
    case simdjson::UNESCAPED_CHARS:
      return "invalid JSON: a string has a control character that is not escaped";
    default:
      return "invalid JSON: a key, a value, a colon or a comma is missing or out of place";
  }
}

// On Demand checks only what it is asked for, so this asks for everything.
class ObjectWalk {
 public:
  ObjectWalk(std::string_view object, Arena& arena)
      : object_(object), has_escapes_(object.find('\\') != std::string_view::npos), arena_(arena) {}

  error_code Split(JsonMembers& members) {
    thread_local ondemand::parser parser;
    SIMDJSON_TRY(parser.iterate(object_, object_.size() + Arena::kPadding).get(document_));
    ondemand::object object;
    SIMDJSON_TRY(document_.get_object().get(object));
    const char* joint = object_.data();
    for (auto member : object) {
      ondemand::field field;
      SIMDJSON_TRY(std::move(member).get(field));
      std::string_view name;
      SIMDJSON_TRY(ReadKey(field, name));
      std::string_view source;
      SIMDJSON_TRY(ReadValue(field.value(), 1, source, members.cells.emplace_back()));
      members.names.push_back(name);
      members.joints.emplace_back(joint, source.data());
      joint = EndOf(source);
    }
    members.joints.emplace_back(joint, EndOf(object_));
    return SUCCESS;
  }

 private:
  bool HasEscapes(std::string_view text) const {
    return has_escapes_ && text.find('\\') != std::string_view::npos;
  }

  error_code ReadKey(ondemand::field& field, std::string_view& name) {
    const char* begin = field.key().raw();
    name = {begin,
            FindFirst(begin, EndOf(object_), [](Lanes c) { return (c == '"') | (c == '\\'); })};
    if (*EndOf(name) == '"') return SUCCESS;
    SIMDJSON_TRY(field.unescaped_key().get(name));
    name = arena_.Copy(name);
    return SUCCESS;
  }

  error_code ReadValue(ondemand::value& value, size_t depth, std::string_view& source, Cell& cell) {
    source = TrimSpace(value.raw_json_token());
    if (source.empty()) return simdjson::TAPE_ERROR;
    if (source.front() == '"') return ReadString(value, source, cell);
    if (source.front() == '{' || source.front() == '[') {
      if (depth == kMaxJsonDepth) return simdjson::DEPTH_ERROR;
      SIMDJSON_TRY(source.front() == '{' ? CheckObject(value, depth + 1)
                                         : CheckArray(value, depth + 1));
      const char* next = nullptr;
      SIMDJSON_TRY(document_.current_location().get(next));
      source = TrimSpace({source.data(), next});
      cell = {Cell::Kind::kNested, source};
      return SUCCESS;
    }
    // simdjson's own numbers are limited to 64 bits.
    const bool is_valid = ScanUnquotedJson(source.data(), EndOf(source), cell) == EndOf(source);
    return is_valid ? SUCCESS : simdjson::NUMBER_ERROR;
  }

  error_code ReadString(ondemand::value& value, std::string_view source, Cell& cell) {
    if (!HasEscapes(source)) {
      cell = {Cell::Kind::kString, source.substr(1, source.size() - 2)};
      return value.get_raw_json_string().error();
    }
    std::string_view text;
    SIMDJSON_TRY(value.get_string().get(text));
    const bool has_nul = text.find('\0') != std::string_view::npos;
    cell = {has_nul ? Cell::Kind::kNotText : Cell::Kind::kString, arena_.Copy(text)};
    return SUCCESS;
  }

  error_code Check(ondemand::value& value, size_t depth) {
    std::string_view source;
    Cell cell;
    return ReadValue(value, depth, source, cell);
  }

  error_code CheckObject(ondemand::value& value, size_t depth) {
    ondemand::object object;
    SIMDJSON_TRY(value.get_object().get(object));
    for (auto member : object) {
      ondemand::field field;
      SIMDJSON_TRY(std::move(member).get(field));
      std::string_view name;
      if (has_escapes_) SIMDJSON_TRY(ReadKey(field, name));
      SIMDJSON_TRY(Check(field.value(), depth));
    }
    return SUCCESS;
  }

  error_code CheckArray(ondemand::value& value, size_t depth) {
    ondemand::array array;
    SIMDJSON_TRY(value.get_array().get(array));
    for (auto item : array) {
      ondemand::value element;
      SIMDJSON_TRY(item.get(element));
      SIMDJSON_TRY(Check(element, depth));
    }
    return SUCCESS;
  }

  std::string_view object_;
  bool has_escapes_;
  Arena& arena_;
  ondemand::document document_;
};

}  // namespace

std::string_view SplitJsonObject(std::string_view object, Arena& arena, JsonMembers& members) {
  members.names.clear();
  members.cells.clear();
  members.joints.clear();
  const error_code error = ObjectWalk(object, arena).Split(members);
  return error == SUCCESS ? std::string_view() : Explain(error);
}

}  // namespace weir
