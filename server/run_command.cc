#include "server/run_command.h"

#include <absl/cleanup/cleanup.h>
#include <fmt/core.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <csignal>
#include <fstream>
#include <sstream>
#include <system_error>

#include "core/printable.h"
#include "egress/encoder.h"
#include "server/resources.h"
#include "server/stall_notes.h"

namespace weir {
namespace {

constexpr uint64_t kStatementsBetweenMemoryChecks = 4096;

// A failure that has been put into words, place and all.
class RenderedError : public std::runtime_error {
  using std::runtime_error::runtime_error;
};

std::atomic<Engine*> engine_to_stop = nullptr;

// A second signal finds the default action, and ends the process at once.
void StopOnSignals(Engine& engine) {
  engine_to_stop = &engine;
  struct sigaction action = {};
  action.sa_handler = [](int /*signal*/) { engine_to_stop.load()->Stop(); };
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  sigaction(SIGINT, &action, nullptr);
  sigaction(SIGTERM, &action, nullptr);
  action = {};
  action.sa_handler = SIG_IGN;
  sigaction(SIGPIPE, &action, nullptr);
}

Error FileError(std::string_view action, const std::string& path) {
  return {sqlstate::kIo, fmt::format("cannot {} \"{}\": {}", action, path,
                                     std::generic_category().message(errno))};
}

}  // namespace

RunCommand::RunCommand(RunArguments arguments)
    : arguments_(std::move(arguments)), engine_(EngineSettings()) {}

Settings RunCommand::EngineSettings() {
  Settings settings = arguments_.settings;
  settings.memory_bytes = arguments_.memory_bytes;
  settings.on_query_failed = [this](std::string_view description) {
    terminal_.Say(fmt::format("error {}: {}", sqlstate::kOutOfMemory, description));
  };
  return settings;
}

ExitStatus RunCommand::Run() {
  StopOnSignals(engine_);
  std::ofstream stats;
  bool succeeded = Attempt([&] {
    // Opened first, so that a wrong path does not cost a long run.
    if (arguments_.stats_path) stats.open(*arguments_.stats_path);
    if (!stats) throw FileError("write", *arguments_.stats_path);
    const absl::Cleanup hide_progress = [this] { terminal_.HideProgress(); };
    ExecuteScripts();
    if (!engine_.stopped()) ReadInput();
  });
  times_.cpu_seconds = CpuSeconds();
  if (times_.cpu_seconds_before_run == 0) times_.cpu_seconds_before_run = times_.cpu_seconds;

  const Engine::Status status = engine_.status();
  if (engine_.stopped())
    terminal_.Say(fmt::format("interrupted after {} rows", WithCommas(status.report.events)));
  // A table has no header until it has a row, and silence would leave its reader guessing.
  if (succeeded && arguments_.output == OutputFormat::kTable && status.queries > 0 &&
      status.report.results == 0 && answers_.empty()) {
    terminal_.Say(fmt::format("no results from {} rows", WithCommas(status.report.events)));
  }
  const std::string trouble = DescribeTrouble(status.report);
  if (!trouble.empty()) terminal_.Say(trouble);
  succeeded &= Attempt([&] {
    if (stats.is_open() && !(stats << StatsJson(status, times_) << std::flush))
      throw FileError("write", *arguments_.stats_path);
  });
  if (!succeeded || status.report.failed_queries.count > 0) return ExitStatus::kFailed;
  return trouble.empty() ? ExitStatus::kClean : ExitStatus::kRowsSkipped;
}

bool RunCommand::Attempt(absl::FunctionRef<void()> work) {
  try {
    work();
    return true;
  } catch (const OutputClosed&) {
    return true;
  } catch (const RenderedError& error) {
    terminal_.Say(error.what());
  } catch (const Error& error) {
    terminal_.Say(fmt::format("error {}: {}", error.code(), error.what()));
    if (!error.hint().empty()) terminal_.Say("hint: " + error.hint());
  } catch (const std::exception& error) {
    terminal_.Say(fmt::format("error XX000: {}", error.what()));
  }
  return false;
}

void RunCommand::ExecuteScripts() {
  terminal_.ShowProgress(
      [this] { return fmt::format("{} statements executed", WithCommas(statements_)); });
  for (const std::string& path : arguments_.script_paths) {
    std::ifstream file(path, std::ios::binary);
    if (!file) throw FileError("read", path);
    ExecuteScript(path, file);
  }
  for (const std::string& text : arguments_.script_texts) {
    std::istringstream stream(text);
    ExecuteScript("-e", stream);
  }
  std::erase_if(answers_, [](const Answer& answer) { return answer.withdrawn(); });
  CheckMemory();
}

void RunCommand::ExecuteScript(std::string name, std::istream& text) {
  Script script(std::move(name), text);
  try {
    engine_.Execute(script, [this](std::optional<Answer> answer) {
      if (answer) answers_.push_back(std::move(*answer));
      if (++statements_ % kStatementsBetweenMemoryChecks == 0) CheckMemory();
    });
  } catch (const Error& error) {
    throw RenderedError(script.Render(error));
  }
}

void RunCommand::CheckMemory() const {
  if (PeakResidentBytes() <= arguments_.memory_bytes) return;
  throw Error(sqlstate::kOutOfMemory,
              fmt::format("the queries need more than the {} MB that --memory allows",
                          arguments_.memory_bytes >> 20))
      .Hint("raise --memory, or divide the queries among several runs");
}

void RunCommand::ReadInput() {
  for (const std::string& notice : engine_.OpenInputs()) terminal_.Say("note: " + notice);
  // What is resident includes the state that the scripts made.
  const size_t room = arguments_.memory_bytes + engine_.status().state_bytes;
  engine_.SetMemoryBudget(room - std::min(room, ResidentBytes()));
  printer_ = MakePrinter();
  if (printer_) {
    Encoder encoder(*printer_);
    std::string encoded;
    const auto flush = [&] { printer_->Print(std::exchange(encoded, {})); };
    for (const Answer& answer : answers_) encoder.Encode(answer.results(), encoded, flush);
    flush();
  }

  terminal_.ShowProgress([this, line = ProgressLine()]() mutable { return line(engine_.status()); },
                         printer_.get());
  const StallNotes stall_notes(engine_, terminal_);
  times_.cpu_seconds_before_run = CpuSeconds();
  const absl::Cleanup record_time = [this, start = std::chrono::steady_clock::now()] {
    times_.run_wall_seconds =
        std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  engine_.Run(printer_.get());
  if (!engine_.stopped()) engine_.Finish();
  terminal_.HideProgress();
  if (printer_) printer_->Finish();
}

std::unique_ptr<Printer> RunCommand::MakePrinter() {
  const Write write = [this](std::string_view text) { terminal_.Write(text); };
  ResultColumns columns = engine_.Columns();
  for (const Answer& answer : answers_) columns.lists.push_back(answer.column_names());
  switch (arguments_.output) {
    case OutputFormat::kTable:
      return MakeTablePrinter(columns, write);
    case OutputFormat::kJsonLines:
      return MakeJsonLinesPrinter(write);
    case OutputFormat::kCsv:
      return MakeCsvPrinter(columns, write);
    case OutputFormat::kNone:
      break;
  }
  return nullptr;
}

}  // namespace weir
