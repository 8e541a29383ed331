#include "engine/stream_options.h"

#include <algorithm>
#include <string_view>
#include <vector>

#include "engine/time/time_rules.h"
#include "ingest/source.h"

namespace weir {

void CheckStreamOptions(const StreamDefinition& stream) {
  if (const Option* dedupe = stream.options.Find("dedupe")) {
    throw Error(sqlstate::kNotSupported, "option \"dedupe\" is not supported")
        .At(dedupe->place)
        .Hint("give the stream one source for each row");
  }
  if (stream.is_table) return stream.options.RefuseUnknown(FormatOptionKeys());
  std::vector<std::string_view> known = {"retention"};
  known.insert(known.end(), TimeRules::kOptionKeys.begin(), TimeRules::kOptionKeys.end());
  known.insert(known.end(), FormatOptionKeys().begin(), FormatOptionKeys().end());
  stream.options.RefuseUnknown(known);

  TimeRules::Of(stream);
  if (const Option* retention = stream.options.Find("retention")) ReadDuration(*retention);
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
