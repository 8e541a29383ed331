#include "ingest/formats/json/scanner.h"

#include <algorithm>
#include <utility>

#include "core/limits.h"
#include "ingest/formats/json/scalar.h"

namespace weir {
namespace {

bool Repeats(const char* at, const char* end, std::string_view joint) {
  if (std::ssize(joint) > end - at) return false;
  if (joint.size() > sizeof(Lanes)) return std::memcmp(at, joint.data(), joint.size()) == 0;
  const uint32_t equal = BitsOf(LoadLanes(at) == LoadLanes(joint.data()));
  return std::cmp_greater_equal(std::countr_one(equal), joint.size());
}

// A number, a literal, or a string that needs neither unescaping nor a check of its UTF-8.
const char* ScanPlainValue(const char* at, const char* end, Cell& cell) {
  if (*at != '"') return ScanUnquotedJson(at, end, cell);
  const char* stop =
      FindFirst(at + 1, end, [](Lanes c) { return (c == '"') | (c == '\\') | (c < ' '); });
  if (stop == end || *stop != '"') return nullptr;
  cell = {Cell::Kind::kString, {at + 1, stop}};
  return stop + 1;
}

}  // namespace

const char* JsonScanner::MatchTemplate(const char* at, const char* end) {
  const std::string_view* joint = joints_.data();
  for (Cell& cell : cells_) {
    if (!Repeats(at, end - 1, *joint)) return nullptr;
    at = ScanPlainValue(at + joint->size(), end, cell);
    if (at == nullptr) return nullptr;
    ++joint;
  }
  return Repeats(at, end, *joint) ? at + joint->size() : nullptr;
}

const char* JsonScanner::Parse(const char* record, const char* end, Enclosure enclosure) {
  auto [stop, problem] = FindJsonRecord(record, end, enclosure, Arrival::kEnded);
  const std::string_view bytes(record, stop);
  if (bytes.size() > kMaxRecordBytes) {
    sink_.OnReject(record, RecordTooLong());
    return stop;
  }
  if (problem.empty()) {
    problem = SplitJsonObject(bytes, sink_.arena(), members_);
  } else if (*record != '{' && !IsText(bytes)) {
    problem = "the record is not valid UTF-8 text";
  }
  if (!problem.empty()) {
    sink_.OnReject(record, problem);
    return stop;
  }

  if (members_.joints != joints_) {
    joints_.swap(members_.joints);
    cells_.resize(members_.cells.size());
    sink_.OnNames(members_.names);
  }
  is_flat_ = std::ranges::none_of(members_.cells,
                                  [](Cell cell) { return cell.kind() == Cell::Kind::kNested; });
  sink_.OnRecord(record, members_.cells);
  return stop;
}

void JsonScanner::Scan(std::string_view records, Enclosure enclosure) {
  const char* const end = EndOf(records);
  for (const char* at = SkipGap(records.data(), end); at < end; at = SkipGap(at, end)) {
    const char* stop = is_flat_ ? MatchTemplate(at, end) : nullptr;
    if (stop != nullptr && (*stop == '\n' || MayFollowRecord(stop, end, enclosure)) &&
        static_cast<size_t>(stop - at) <= kMaxRecordBytes) {
      sink_.OnRecord(at, cells_);
      at = stop;
    } else {
      at = Parse(at, end, enclosure);
    }
  }
}

}  // namespace weir
