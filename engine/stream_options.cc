#include "engine/stream_options.h"

#include <absl/strings/match.h>
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <string_view>
#include <vector>

#include "core/types/interval.h"
#include "ingest/source.h"

namespace weir {
namespace {

constexpr std::array<std::string_view, 4> kDurationKeys = {"lateness", "retention", "max_future",
                                                           "idle_timeout"};

void CheckDuration(const Option& option) {
  if (absl::EqualsIgnoreCase(option.value, "none")) return;
  const RowResult<Interval> duration = ParseInterval(option.value);
  if (!duration || TotalMicros(*duration) < 0)
    throw option.Invalid("must be a length of time").Hint("for example '5 seconds'");
}

void CheckEventTime(const Option& option, const Schema& schema) {
  auto column = std::ranges::find(schema, option.value, &Column::name);
  if (column == schema.end()) {
    column = std::ranges::find_if(
        schema, [&](const Column& one) { return absl::EqualsIgnoreCase(one.name, option.value); });
  }
  if (column == schema.end()) {
    std::vector<std::string_view> names;
    for (const Column& one : schema) names.emplace_back(one.name);
    throw option.Invalid(fmt::format("names \"{}\", which is not a column", option.value))
        .Hint(DidYouMean(option.value, names));
  }
  const TypeId type = column->type.id;
  if (type != TypeId::kTimestampTz && type != TypeId::kTimestamp && type != TypeId::kDate) {
    throw option
        .Invalid(
            fmt::format("names a column of type {}, which is not a time", ToString(column->type)))
        .Hint("declare the column as timestamptz, or generate one from it");
  }
}

}  // namespace

void CheckStreamOptions(const StreamDefinition& stream) {
  if (const Option* dedupe = stream.options.Find("dedupe")) {
    throw Error(sqlstate::kNotSupported, "option \"dedupe\" is not supported")
        .At(dedupe->place)
        .Hint("give the stream one source for each row");
  }
  std::vector<std::string_view> known = {"event_time", "follow_clock"};
  known.insert(known.end(), kDurationKeys.begin(), kDurationKeys.end());
  known.insert(known.end(), FormatOptionKeys().begin(), FormatOptionKeys().end());
  stream.options.RefuseUnknown(known);

  for (const Option& option : stream.options) {
    if (option.key == "event_time") CheckEventTime(option, stream.schema);
    if (option.key == "follow_clock") option.AsBool();
    if (std::ranges::count(kDurationKeys, option.key) > 0) CheckDuration(option);
  }
}

Options FormatOptionsOf(const Options& options) {
  Options format;
  for (const Option& option : options) {
    if (std::ranges::count(FormatOptionKeys(), option.key) > 0)
      format.Set({option.key, option.value});
  }
  return format;
}

}  // namespace weir
