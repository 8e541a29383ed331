// `weir run`: executes scripts, reads the input to its end, and prints results as they arise.
#pragma once

#include <atomic>
#include <istream>
#include <memory>
#include <string>
#include <vector>

#include "engine/engine.h"
#include "server/command_line.h"
#include "server/summary.h"
#include "server/terminal.h"

namespace weir {

// One to a process, since it handles the process's signals.
class RunCommand {
 public:
  explicit RunCommand(RunArguments arguments);

  // Has said on standard error whatever went wrong.
  ExitStatus Run();

 private:
  Settings EngineSettings();
  void ExecuteScripts();
  void ExecuteScript(std::string name, std::istream& text);
  void CheckMemory() const;
  void ReadInput();
  std::unique_ptr<Printer> MakePrinter();
  // Returns whether `work` ran to its end.
  bool Attempt(absl::FunctionRef<void()> work);

  const RunArguments arguments_;
  Engine engine_;
  std::unique_ptr<Printer> printer_;
  Terminal terminal_;
  // They wait until every script has run, so that a script that fails prints no rows.
  std::vector<Answer> answers_;
  std::atomic<uint64_t> statements_ = 0;
  RunTimes times_;
};

}  // namespace weir
