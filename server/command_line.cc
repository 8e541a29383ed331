#include "server/command_line.h"

#include <absl/strings/ascii.h>
#include <absl/strings/strip.h>
#include <unistd.h>

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>
#include <filesystem>
#include <map>
#include <utility>

#include "server/resources.h"

namespace weir {
namespace {

constexpr size_t kMaxThreads = 1024;
constexpr double kDefaultMemoryShare = 0.7;
constexpr double kMaxMemoryBytes = 1e18;

std::map<std::string, double> SizeUnits() {
  std::map<std::string, double> units = {{"b", 1}};
  double bytes = 1;
  for (const std::string prefix : {"k", "m", "g", "t"}) {
    bytes *= 1024;
    for (const char* suffix : {"", "b", "ib"}) units[prefix + suffix] = bytes;
  }
  return units;
}

std::pair<std::string, std::string> SplitAt(char separator, const std::string& text,
                                            const std::string& flag, const std::string& form) {
  const size_t at = text.find(separator);
  if (at == 0 || at == std::string::npos) throw CLI::ValidationError(flag, "expected " + form);
  return {text.substr(0, at), text.substr(at + 1)};
}

// As in SQL: lower case, unless it is in double quotes.
std::string Identifier(const std::string& name) {
  absl::string_view quoted = name;
  if (absl::ConsumePrefix(&quoted, "\"") && absl::ConsumeSuffix(&quoted, "\""))
    return std::string(quoted);
  return absl::AsciiStrToLower(name);
}

void AddInputs(const std::vector<std::string>& inputs, Settings& settings) {
  bool reads_standard_input = false;
  for (const std::string& input : inputs) {
    const auto [name, path] =
        SplitAt('=', input, "--input", "NAME=PATH, such as trades=trades.csv");
    if (path.empty()) throw CLI::ValidationError("--input", "the path of " + name + " is empty");
    if (path == "-" && std::exchange(reads_standard_input, true))
      throw CLI::ValidationError("--input", "only one input can be standard input");
    settings.inputs[Identifier(name)].push_back(path);
  }
}

void AddOverrides(const std::vector<std::string>& overrides, Settings& settings) {
  const std::string form = "NAME.KEY=VALUE, such as trades.epoch_unit=ms";
  for (const std::string& text : overrides) {
    const auto [target, value] = SplitAt('=', text, "--option", form);
    const auto [name, key] = SplitAt('.', target, "--option", form);
    settings.overrides[Identifier(name)].Set({absl::AsciiStrToLower(key), value});
  }
}

void RefuseStatsOverInput(const RunArguments& arguments) {
  if (!arguments.stats_path) return;
  std::vector<std::string> read = arguments.script_paths;
  for (const auto& [stream, paths] : arguments.settings.inputs)
    read.insert(read.end(), paths.begin(), paths.end());
  for (const std::string& path : read) {
    std::error_code absent;
    if (std::filesystem::equivalent(path, *arguments.stats_path, absent))
      throw CLI::ValidationError("--stats", "it would overwrite " + path + ", which the run reads");
  }
}

}  // namespace

std::variant<RunArguments, ExitStatus> ParseCommandLine(int argc, char** argv) {
  const std::map<std::string, OutputFormat> formats = {{"table", OutputFormat::kTable},
                                                       {"jsonl", OutputFormat::kJsonLines},
                                                       {"csv", OutputFormat::kCsv},
                                                       {"none", OutputFormat::kNone}};
  RunArguments arguments = {.settings = {.threads = AvailableCores()}};
  std::string output = isatty(STDOUT_FILENO) != 0 ? "table" : "jsonl";
  auto memory_bytes = static_cast<double>(AvailableMemoryBytes()) * kDefaultMemoryShare;
  std::vector<std::string> inputs;
  std::vector<std::string> overrides;

  CLI::App app(
      "Weir runs up to a million standing SQL queries in one pass over files and Kafka topics.",
      "weir");
  app.set_version_flag("--version", "weir " WEIR_VERSION);
  app.require_subcommand(0, 1);
  app.footer("Example:\n  weir run -e \"SELECT id FROM t WHERE price > 90\" --input t=trades.csv");
  CLI::App& run =
      *app.add_subcommand("run", "Execute scripts, feed them their input, and print the results");
  const auto add_repeatable = [&](const char* name, std::vector<std::string>& values,
                                  const char* form, const char* help) {
    run.add_option(name, values, help)->allow_extra_args(false)->type_name(form);
  };
  run.add_option("script", arguments.script_paths, "Files of SQL statements")
      ->type_name("SCRIPT.sql");
  add_repeatable("-e,--execute", arguments.script_texts, "SQL",
                 "Statements to execute after the files");
  add_repeatable("--input", inputs, "NAME=PATH",
                 "Feed a file or glob, or - for standard input, to a stream");
  add_repeatable("--option", overrides, "NAME.KEY=VALUE",
                 "Override an option of a stream or source");
  run.add_option("--output", output, "By default, table on a terminal and jsonl elsewhere")
      ->transform(CLI::IsMember(formats, CLI::ignore_case));
  run.add_option("--threads", arguments.settings.threads, "By default, one for each core")
      ->check(CLI::Range(size_t{1}, kMaxThreads));
  run.add_option(
         "--memory", memory_bytes,
         "What the queries and their state may take, such as 2GB; by default 70% of the machine")
      ->transform(CLI::AsNumberWithUnit(SizeUnits()).description(""))
      ->check(CLI::Range(1.0, kMaxMemoryBytes).description(""))
      ->type_name("SIZE");
  run.add_option("--stats", arguments.stats_path, "Write counts, times and peak memory as JSON")
      ->type_name("FILE");
  // For benchmarks, and so in no group of the help.
  run.add_option("--probe-order", arguments.settings.probe_order)
      ->allow_extra_args(false)
      ->delimiter(',')
      ->group("");

  try {
    app.parse(argc, argv);
    if (!run.parsed()) throw CLI::RequiredError("The command run");
    if (arguments.script_paths.empty() && arguments.script_texts.empty())
      throw CLI::RequiredError("A script or -e SQL");
    AddInputs(inputs, arguments.settings);
    AddOverrides(overrides, arguments.settings);
    RefuseStatsOverInput(arguments);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? ExitStatus::kClean : ExitStatus::kBadUsage;
  }
  arguments.output = formats.at(output);
  arguments.memory_bytes = static_cast<uint64_t>(memory_bytes);
  return arguments;
}

}  // namespace weir
