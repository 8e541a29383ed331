// Reads the command line.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "engine/settings.h"

namespace weir {

enum class ExitStatus : uint8_t {
  kClean = 0,
  kFailed = 1,
  kBadUsage = 2,
  kRowsSkipped = 3,  // It finished, but some rows were rejected, late or raised an error.
};

enum class OutputFormat : uint8_t { kTable, kJsonLines, kCsv, kNone };

struct RunArguments {
  // Files are executed first, and then the text of each -e.
  std::vector<std::string> script_paths;
  std::vector<std::string> script_texts;
  Settings settings;
  OutputFormat output = OutputFormat::kJsonLines;
  uint64_t memory_bytes = 0;
  std::optional<std::string> stats_path;
};

// An exit status means that help, the version or a complaint has been printed.
std::variant<RunArguments, ExitStatus> ParseCommandLine(int argc, char** argv);

}  // namespace weir
