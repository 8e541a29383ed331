#include "core/types/time/zone.h"

#include <absl/time/time.h>

#include <cstdlib>
#include <filesystem>
#include <memory>
#include <mutex>
#include <string>

#include "core/types/scanner.h"
#include "core/types/time/calendar.h"
#include "core/types/time/name_table.h"

namespace weir {

// Read from its file when it is first asked for.
struct Zone::Rules {
  std::string name;
  std::once_flag once;
  bool loaded = false;
  absl::TimeZone zone;
};

namespace {

// The widely used ones among PostgreSQL's defaults. IST is left out: PostgreSQL takes it for
// Israel, and most who write it mean India.
NameTable<Zone> ListAbbreviations() {
  NameTable<Zone> table;
  const auto add = [&](double hours, std::initializer_list<Text> names) {
    for (const Text name : names) {
      table.Add(name, Zone::East(static_cast<int64_t>(hours * kMicrosPerHour)));
    }
  };
  add(-10, {"HST"});
  add(-9, {"AKST"});
  add(-8, {"PST", "AKDT"});
  add(-7, {"MST", "PDT"});
  add(-6, {"CST", "MDT"});
  add(-5, {"EST", "CDT"});
  add(-4, {"AST", "EDT"});
  add(-3.5, {"NST"});
  add(-3, {"ADT", "BRT"});
  add(-2.5, {"NDT"});
  add(0, {"Z", "UTC", "UT", "UCT", "GMT", "ZULU", "WET"});
  add(1, {"CET", "MET", "MEZ", "BST", "WAT"});
  add(2, {"CEST", "MEST", "MESZ", "EET", "SAST"});
  add(3, {"EEST", "EAT"});
  add(5, {"PKT"});
  add(7, {"ICT"});
  add(8, {"HKT", "AWST", "PHT", "MYT"});
  add(9, {"JST", "KST"});
  add(9.5, {"ACST"});
  add(10, {"AEST"});
  add(10.5, {"ACDT"});
  add(11, {"AEDT"});
  add(12, {"NZST"});
  add(13, {"NZDT"});
  return table;
}

// Lists the folder that Abseil loads zones from. Their names start with a capital, which leaves
// out its tables, its variant copies and the link to the machine's own zone.
NameTable<std::shared_ptr<Zone::Rules>> ListPlaces() {
  const char* configured = std::getenv("TZDIR");  // NOLINT(concurrency-mt-unsafe)
  const std::filesystem::path root =
      configured != nullptr && *configured != '\0' ? configured : "/usr/share/zoneinfo";
  NameTable<std::shared_ptr<Zone::Rules>> table;
  std::error_code error;
  for (std::filesystem::recursive_directory_iterator file(root, error), end; file != end;
       file.increment(error)) {
    if (!absl::ascii_isupper(file->path().filename().native().front())) {
      file.disable_recursion_pending();
    } else if (file->is_regular_file(error)) {
      auto rules = std::make_shared<Zone::Rules>();
      rules->name = file->path().lexically_relative(root);
      table.Add(rules->name, rules);
    }
  }
  return table;
}

RowResult<Zone> ParsePosixOffset(Text text) {
  constexpr int64_t kHoursPerWeek = 168;
  Scanner in(text);
  in.TakeLetters();
  const int sign = in.TakeSign();
  ClockFace west;
  for (int64_t* part : {&west.hour, &west.minute, &west.second}) {
    if (!in.AtDigit()) return RowState::kUnknownZone;
    *part = in.TakeNumber().value;
    if (part == &west.second || !in.Take(':')) break;
  }
  if (!in.done() || west.hour >= kHoursPerWeek || west.minute >= 60 || west.second > 60) {
    return RowState::kUnknownZone;
  }
  return Zone::East(-sign * west.total());
}

}  // namespace

RowResult<Zone> Zone::Named(Text name) {
  static const NameTable<Zone> abbreviations = ListAbbreviations();
  if (const Zone* zone = abbreviations.Find(name)) return *zone;

  static const NameTable<std::shared_ptr<Rules>> places = ListPlaces();
  const std::shared_ptr<Rules>* place = places.Find(name);
  if (place == nullptr) return RowState::kUnknownZone;
  Rules& rules = **place;
  std::call_once(rules.once, [&] { rules.loaded = absl::LoadTimeZone(rules.name, &rules.zone); });
  if (!rules.loaded) return RowState::kUnknownZone;
  Zone zone;
  zone.rules_ = &rules;
  return zone;
}

RowResult<Zone> Zone::Parse(Text text) {
  const RowResult<Zone> named = Named(text);
  return named ? named : ParsePosixOffset(text);
}

int64_t Zone::RuleOffsetAt(int64_t instant) const {
  return rules_->zone.At(absl::FromUnixMicros(instant)).offset * kMicrosPerSecond;
}

int64_t Zone::RuleOffsetOfLocal(int64_t local) const {
  const int64_t seconds = FloorDivide(local, kMicrosPerSecond);
  const CivilDate date = CivilDateOf(DayOf(local));
  const ClockFace clock = ClockFace::Of(TimeOfDay(local));
  const absl::TimeZone::TimeInfo info = rules_->zone.At(
      absl::CivilSecond(date.year, date.month, date.day, clock.hour, clock.minute, clock.second));
  const absl::Time instant = info.kind == absl::TimeZone::TimeInfo::REPEATED ? info.post : info.pre;
  return (seconds - absl::ToUnixSeconds(instant)) * kMicrosPerSecond;
}

}  // namespace weir
