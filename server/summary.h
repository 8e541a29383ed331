// Puts the state of a run into words and figures.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>

#include "engine/engine.h"

namespace weir {

// The line that is shown while rows flow. Its rate is that since the line before.
class ProgressLine {
 public:
  std::string operator()(const Engine::Status& status);

 private:
  std::chrono::steady_clock::time_point last_time_ = std::chrono::steady_clock::now();
  uint64_t last_events_ = 0;
};

// Each kind of trouble with its first few places; empty if there was none.
std::string DescribeTrouble(const Report& report);

// Since the process began.
struct RunTimes {
  double cpu_seconds_before_run = 0;
  double cpu_seconds = 0;
  double run_wall_seconds = 0;
};
// The object that --stats writes.
std::string StatsJson(const Engine::Status& status, const RunTimes& times);

}  // namespace weir
