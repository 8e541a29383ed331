// Cuts JSON into runs of records, holding no more than one record at a time, however large the
// document around them is.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "ingest/format.h"
#include "ingest/formats/json/extent.h"

namespace weir {

class JsonCutter {
 public:
  static constexpr std::string_view kCutShort = "the JSON document is cut short";

  // `path` holds the keys that lead to the array of records in each document, and must outlive the
  // cutter. If it is empty, the input is either objects or arrays of them.
  explicit JsonCutter(std::span<const std::string> path) : path_(path) {}

  // As Framer::Next.
  Framing Next(std::string_view bytes, Flow flow);
  // That of the last frame of records.
  Enclosure enclosure() const {
    return place_ == Place::kAmongObjects ? Enclosure::kNone : Enclosure::kArray;
  }
  bool is_inside_document() const {
    return place_ == Place::kAmongMembers || place_ == Place::kAmongElements;
  }
  // Whether there were documents, but none had the array.
  bool missed_path() const { return missed_path_ && !found_path_; }

 private:
  enum class Place : uint8_t { kOutside, kAmongObjects, kAmongMembers, kAmongElements };

  Framing Start(std::string_view bytes, Flow flow);
  Framing CutObjects(std::string_view bytes, Flow flow);
  Framing CutElements(std::string_view bytes, Flow flow);
  Framing PassMember(std::string_view bytes, Flow flow);
  Framing PassValue(std::string_view bytes);
  Framing PassLines(std::string_view bytes, Flow flow);
  Framing LeaveObject();
  Framing AwaitRecord(std::string_view bytes);
  Framing AbandonDocument(std::string_view bytes, std::string_view problem);

  std::span<const std::string> path_;
  Place place_ = Place::kOutside;
  size_t open_objects_ = 0;  // Those on the path.
  bool document_has_path_ = false;
  bool found_path_ = false;
  bool missed_path_ = false;
  bool expects_comma_ = false;
  // These two step over bytes: to the end of a value, and to the next line that starts an object.
  std::optional<BracketTracker> passing_value_;
  bool passing_lines_ = false;
};

}  // namespace weir
