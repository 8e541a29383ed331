#include "tests/engine/session.h"

#include <absl/strings/str_split.h>
#include <fmt/core.h>

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "core/printable.h"
#include "core/types/codec.h"
#include "egress/encoder.h"

namespace weir::testing {

Session::Session(Settings settings) : settings_(std::move(settings)) {
  if (settings_.journal == nullptr) settings_.journal = this;
  engine_ = std::make_unique<Engine>(settings_);
  engine_->SetPrinter(this);
  std::string pattern = std::filesystem::temp_directory_path() / "weir-test-XXXXXX";
  folder_ = mkdtemp(pattern.data());
}

Session::~Session() { std::filesystem::remove_all(folder_); }

void Session::Execute(const std::string& sql) {
  std::istringstream text(sql);
  Script script("test.sql", text);
  try {
    engine_->Execute(script, [this](std::optional<Answer> answer) {
      if (!answer) return;
      std::string encoded;
      const auto flush = [&] { Print(std::exchange(encoded, {})); };
      Encoder(*this).Encode(answer->results(), encoded, flush);
      flush();
    });
  } catch (const Error& error) {
    throw std::runtime_error(script.Render(error));
  }
}

std::string Session::WriteFile(const std::string& text) {
  std::string path = folder_ / std::to_string(files_++);
  std::ofstream(path, std::ios::binary) << text;
  return path;
}

void Session::Insert(const std::string& stream, const std::string& text,
                     const std::string& options) {
  Execute(fmt::format("CREATE SOURCE inserted FOR {} WITH (connector = 'file', path = '{}', {})",
                      stream, WriteFile(text), options));
  Run();
  Execute("DROP SOURCE inserted");
}

std::vector<std::string> Session::TakeResults(const std::string& query) {
  auto taken = results_.extract(query);
  return taken ? std::move(taken.mapped()) : std::vector<std::string>();
}

std::vector<std::string> Session::Rows(const std::string& query) const {
  if (never_added_.contains(query))
    throw std::runtime_error(query + " took back a row that it lacked: " + never_added_.at(query));
  std::vector<std::string> rows;
  if (!counts_.contains(query)) return rows;
  for (const auto& [row, count] : counts_.at(query)) rows.insert(rows.end(), count, row);
  return rows;
}

void Session::EndInput() {
  Run();
  engine_->Finish();
}

void Session::Restart() {
  const std::string snapshot = engine_->Snapshot();
  engine_ = std::make_unique<Engine>(settings_);
  engine_->Restore(changes_, snapshot, this);
}

Printer::Layout Session::LayOut(std::span<const std::string> column_names) const {
  Layout layout = {.suffix = "\n"};
  for (uint32_t i = 0; i < column_names.size(); ++i) layout.cells.push_back({i == 0 ? "" : ",", i});
  return layout;
}

void Session::AppendStart(std::string_view query, int diff, std::string& out) const {
  out.append(query).append(diff < 0 ? "\t- " : "\t");
}

void Session::AppendValue(Datum value, std::string& out) const {
  std::string text = value.is_null() ? "NULL" : "";
  if (!value.is_null()) AppendText(value, text);
  AppendPrintable(text, out);
}

void Session::Print(std::string_view encoded) {
  for (const absl::string_view line :
       absl::StrSplit(std::string(encoded), '\n', absl::SkipEmpty())) {
    const size_t tab = line.find('\t');
    const std::string query(line.substr(0, tab));
    const std::string& change = results_[query].emplace_back(line.substr(tab + 1));
    if (!change.starts_with("- ")) {
      ++counts_[query][change];
    } else if (--counts_[query][change.substr(2)] < 0) {
      never_added_.emplace(query, change);
    }
  }
}

}  // namespace weir::testing
