#include "server/resources.h"

#include <sched.h>
#include <unistd.h>

#include <algorithm>
#include <ctime>
#include <fstream>
#include <string>
#include <string_view>

namespace weir {
namespace {

uint64_t BytesInStatus(std::string_view label) {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != label) {
  }
  uint64_t kibibytes = 0;
  status >> kibibytes;
  return kibibytes * 1024;
}

}  // namespace

size_t AvailableCores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

uint64_t AvailableMemoryBytes() {
  const auto machine = static_cast<uint64_t>(sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE));
  uint64_t container = 0;  // The file says "max" if there is no limit.
  return std::ifstream("/sys/fs/cgroup/memory.max") >> container ? std::min(machine, container)
                                                                 : machine;
}

double CpuSeconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

uint64_t ResidentBytes() { return BytesInStatus("VmRSS:"); }

// getrusage would also count what the parent process held when it started this one.
uint64_t PeakResidentBytes() { return BytesInStatus("VmHWM:"); }

}  // namespace weir
