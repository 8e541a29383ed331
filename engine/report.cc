#include "engine/report.h"

#include <algorithm>

namespace weir {

void Tally::Add(const Tally& later) {
  count += later.count;
  for (const std::string& example : later.examples) {
    if (examples.size() < kMaxExamples) examples.push_back(example);
  }
}

void Tally::Subtract(const Tally& part) {
  count -= std::min(count, part.count);
  for (const std::string& example : part.examples) {
    if (const auto same = std::ranges::find(examples, example); same != examples.end())
      examples.erase(same);
  }
  if (examples.size() > count) examples.resize(count);
}

void Report::Add(const Report& later) {
  events += later.events;
  results += later.results;
  misses += later.misses;
  rejects.Add(later.rejects);
  late.Add(later.late);
  query_errors.Add(later.query_errors);
  passing_errors.Add(later.passing_errors);
  failed_queries.Add(later.failed_queries);
}

}  // namespace weir
