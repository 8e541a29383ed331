#include "engine/report.h"

namespace weir {

void Tally::Add(const Tally& later) {
  count += later.count;
  for (const std::string& example : later.examples) {
    if (examples.size() < kMaxExamples) examples.push_back(example);
  }
}

void Report::Add(const Report& later) {
  events += later.events;
  results += later.results;
  misses += later.misses;
  rejects.Add(later.rejects);
  late.Add(later.late);
  query_errors.Add(later.query_errors);
  failed_queries.Add(later.failed_queries);
}

}  // namespace weir
