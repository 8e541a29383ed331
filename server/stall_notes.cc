#include "server/stall_notes.h"

#include <fmt/core.h>

#include <chrono>
#include <condition_variable>
#include <mutex>
#include <set>

#include "core/printable.h"

namespace weir {
namespace {

constexpr int64_t kStallMicros = 3 * kMicrosPerSecond;
constexpr std::chrono::milliseconds kLookInterval(500);

void NoteStalls(const std::stop_token& stop, const Engine& engine, Terminal& terminal) {
  std::set<Partition> noted;
  std::mutex mutex;
  std::condition_variable_any stopped;
  std::unique_lock lock(mutex);
  while (!stopped.wait_for(lock, stop, kLookInterval, [&] { return stop.stop_requested(); })) {
    for (const Holder& holder : engine.status().holders) {
      if (holder.trails && IsStalled(holder) && noted.insert(holder.partition).second)
        terminal.Say(fmt::format("note: {}, while others are ahead", DescribeStall(holder)));
    }
  }
}

}  // namespace

bool IsStalled(const Holder& holder) { return holder.stalled_for >= kStallMicros; }

std::string DescribeStall(const Holder& holder) {
  std::string text;
  AppendPrintable(fmt::format("time in \"{}\" has waited {} s for {}", holder.partition.stream,
                              holder.stalled_for / kMicrosPerSecond, holder.partition.name),
                  text);
  return text;
}

StallNotes::StallNotes(const Engine& engine, Terminal& terminal)
    : thread_(NoteStalls, std::cref(engine), std::ref(terminal)) {}

}  // namespace weir
