// An engine that a test drives a step at a time: statements in, rows in, results out.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "engine/engine.h"

namespace weir::testing {

// Results are kept for each query, as lines of values in PostgreSQL's text with commas between.
// A row that is taken back starts with "- ".
class Session : private Printer, private Journal {
 public:
  explicit Session(Settings settings = {});
  ~Session() override;

  // Throws a runtime_error with the error as users see it.
  void Execute(const std::string& sql);
  // Runs `text` through a file source with these options.
  void Insert(const std::string& stream, const std::string& text, const std::string& options);
  // What the query has given since this was last called for it.
  std::vector<std::string> TakeResults(const std::string& query);

  // The rows that the query has now, sorted. Throws if it ever took back a row that it lacked.
  std::vector<std::string> Rows(const std::string& query) const;
  // Ends the input, which closes every window.
  void EndInput();
  // Goes on with a new engine, restored from a snapshot of this one. Its sources are not restored.
  void Restart();

  // For tests that attach their own sources.
  std::string WriteFile(const std::string& text);
  void Run() { engine_->Run(this); }

  Engine& engine() { return *engine_; }
  const std::map<std::string, std::vector<std::string>>& results() const { return results_; }

 private:
  Layout LayOut(std::span<const std::string> column_names) const override;
  void AppendStart(std::string_view query, int diff, std::string& out) const override;
  void AppendValue(Datum value, std::string& out) const override;
  void Print(std::string_view encoded) override;
  void Record(const CatalogChange& change) override { changes_.push_back(change); }
  void Record(const Arrival& /*arrival*/) override {}
  void Record(const TableChange& /*change*/) override {}

  std::filesystem::path folder_;
  size_t files_ = 0;
  Settings settings_;
  std::vector<CatalogChange> changes_;
  std::unique_ptr<Engine> engine_;
  std::map<std::string, std::vector<std::string>> results_;
  std::map<std::string, std::map<std::string, int>> counts_;
  std::map<std::string, std::string> never_added_;
};

}  // namespace weir::testing
