#include "server/summary.h"

#include <fmt/core.h>

#include <algorithm>
#include <string_view>

#include "core/printable.h"
#include "server/resources.h"
#include "server/stall_notes.h"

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

// Each has been named as it failed.
std::string DescribeFailures(uint64_t count) {
  if (count == 0) return {};
  return fmt::format(
      "{} {} for want of memory\nhint: raise --memory, or bound the state with windows and a "
      "lateness\n",
      WithCommas(count), count == 1 ? "query failed" : "queries failed");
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
  if (report.late.count > 0) line += fmt::format("; {} late", WithCommas(report.late.count));
  if (report.query_errors.count > 0)
    line += fmt::format("; {} errors", WithCommas(report.query_errors.count));
  if (status.state_bytes >> 20 > 0)
    line += fmt::format("; {} MB of state", WithCommas(status.state_bytes >> 20));
  const auto holder = std::ranges::max_element(status.holders, {}, &Holder::stalled_for);
  if (holder != status.holders.end() && IsStalled(*holder)) line += "; " + DescribeStall(*holder);
  return line;
}

std::string DescribeTrouble(const Report& report) {
  return DescribeTally(report.rejects, "record was rejected", "records were rejected") +
         DescribeTally(report.late, "row was late, and missed what waits on time",
                       "rows were late, and missed what waits on time") +
         DescribeTally(report.query_errors, "query error skipped a row",
                       "query errors skipped a row") +
         DescribeFailures(report.failed_queries.count);
}

std::string StatsJson(const Engine::Status& status, const RunTimes& times) {
  const Report& report = status.report;
  const double register_cpu_seconds = times.cpu_seconds_before_run + status.indexing_cpu_seconds;
  return fmt::format(
      R"({{"queries":{},"failed_queries":{},"events":{},"results":{},"rejected":{},"late":{},)"
      R"("query_errors":{},"index_misses":{},"state_bytes":{},"register_cpu_seconds":{:.6f},)"
      R"("run_cpu_seconds":{:.6f},"run_wall_seconds":{:.6f},"peak_rss_bytes":{}}})"
      "\n",
      status.queries, report.failed_queries.count, report.events, report.results,
      report.rejects.count, report.late.count, report.query_errors.count, report.misses,
      status.state_bytes, register_cpu_seconds,
      std::max(0.0, times.cpu_seconds - register_cpu_seconds),
      times.run_wall_seconds - status.indexing_wall_seconds, PeakResidentBytes());
}

}  // namespace weir
