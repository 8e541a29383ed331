// What the machine offers this process, and what the process has used.
#pragma once

#include <cstddef>
#include <cstdint>

namespace weir {

size_t AvailableCores();
// The machine's, or the container's if that is less.
uint64_t AvailableMemoryBytes();

// Of all threads, in user and kernel mode.
double CpuSeconds();
uint64_t ResidentBytes();
uint64_t PeakResidentBytes();

}  // namespace weir
