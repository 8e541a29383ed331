#include "server/summary.h"

#include <fmt/core.h>

#include <algorithm>
#include <string_view>

#include "core/printable.h"
#include "server/resources.h"

namespace weir {
namespace {

std::string DescribeTally(const Tally& tally, std::string_view one, std::string_view many) {
  if (tally.count == 0) return {};
  std::string text = fmt::format("{} {}", WithCommas(tally.count), tally.count == 1 ? one : many);
  text += tally.count > tally.examples.size()
              ? fmt::format("; the first {}:\n", tally.examples.size())
              : ":\n";
  for (const std::string& example : tally.examples) text += fmt::format("  {}\n", example);
  return text;
}

}  // namespace

std::string ProgressLine::operator()(const Engine::Status& status) {
  const Report& report = status.report;
  if (report.events == 0 && report.rejects.count == 0)
    return fmt::format("{} queries; no rows yet", WithCommas(status.queries));

  const auto now = std::chrono::steady_clock::now();
  const std::chrono::duration<double> elapsed = now - std::exchange(last_time_, now);
  const double rate =
      static_cast<double>(report.events - std::exchange(last_events_, report.events)) /
      elapsed.count();
  std::string line = status.progress ? fmt::format("{:3.0f}%  ", *status.progress * 100) : "";
  line += fmt::format("{} rows, {}/s; {} results", WithCommas(report.events),
                      WithCommas(static_cast<uint64_t>(rate)), WithCommas(report.results));
  if (report.rejects.count > 0)
    line += fmt::format("; {} rejected", WithCommas(report.rejects.count));
  if (report.query_errors.count > 0)
    line += fmt::format("; {} errors", WithCommas(report.query_errors.count));
  return line;
}

std::string DescribeTrouble(const Report& report) {
  return DescribeTally(report.rejects, "record was rejected", "records were rejected") +
         DescribeTally(report.query_errors, "query error skipped a row",
                       "query errors skipped a row");
}

std::string StatsJson(const Engine::Status& status, const RunTimes& times) {
  const Report& report = status.report;
  const double register_cpu_seconds = times.cpu_seconds_before_run + status.indexing_cpu_seconds;
  // A row is late only for a query that waits on time, and a filter does not.
  return fmt::format(
      R"({{"queries":{},"events":{},"results":{},"rejected":{},"late":0,"query_errors":{},"index_misses":{},)"
      R"("register_cpu_seconds":{:.6f},"run_cpu_seconds":{:.6f},"run_wall_seconds":{:.6f},"peak_rss_bytes":{}}})"
      "\n",
      status.queries, report.events, report.results, report.rejects.count,
      report.query_errors.count, report.misses, register_cpu_seconds,
      std::max(0.0, times.cpu_seconds - register_cpu_seconds),
      times.run_wall_seconds - status.indexing_wall_seconds, PeakResidentBytes());
}

}  // namespace weir
