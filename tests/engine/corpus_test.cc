// Runs every file of tests/corpus under every configuration. tests/corpus/README.md has the format.

#include <absl/strings/match.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <fstream>

#include "core/types/codec.h"
#include "tests/engine/lookalikes.h"
#include "tests/engine/session.h"

namespace weir::testing {
namespace {

using ::testing::HasSubstr;

constexpr int64_t kFirstClock = 1'893'456'000'000'000;  // 2030-01-01

struct Configuration {
  std::string name;
  Settings settings;
  size_t lookalikes = 0;  // Other queries, for each that the test creates.
  bool restarts = false;  // From a snapshot, after each statement and step.
  // Netting then differs, so the sums of the changes are compared.
  bool step_for_each_row = false;
};

std::vector<Configuration> Configurations() {
  return {{"plain"},
          {"one_row_batches", {.batch_rows = 1}},
          {"threads", {.threads = 3}},
          {"random_routes", {.batch_rows = 2, .random_route_seed = 7}},
          {"crowded", {.threads = 2, .merge_limit = 0}, 300},
          {"restarts", {.threads = 2}, 3, true},
          {"steps", {}, 0, true, true}};
}

struct Record {
  size_t line = 0;
  std::vector<std::string> words;
  std::vector<std::string> body;
  std::vector<std::string> expected;  // After "----".
};

std::vector<Record> ReadRecords(const std::filesystem::path& path) {
  std::vector<Record> records;
  std::vector<std::string>* lines = nullptr;
  std::ifstream file(path);
  std::string line;
  for (size_t number = 1; std::getline(file, line); ++number) {
    if (line.empty()) {
      lines = nullptr;
    } else if (lines != nullptr) {
      if (line == "----") {
        lines = &records.back().expected;
      } else {
        lines->push_back(line);
      }
    } else if (line[0] != '#') {
      lines =
          &records.emplace_back(Record{number, absl::StrSplit(line, absl::MaxSplits(' ', 2))}).body;
    }
  }
  return records;
}

class CorpusRun {
 public:
  explicit CorpusRun(const Configuration& configuration)
      : configuration_(configuration), session_(WithClock(configuration.settings)) {}

  void Play(const Record& record) {
    const std::string& command = record.words[0];
    const std::string text = absl::StrJoin(record.body, "\n");
    if (command == "statement") {
      Execute(text, record);
    } else if (command == "insert") {
      Insert(text, record);
      lookalikes_.Churn(configuration_.lookalikes / 3);
    } else if (command == "clock") {
      now_ = ParseDatum(record.body.at(0), TypeId::kTimestampTz, arena_)->As<TimestampTz>().micros;
    } else if (command == "finish") {
      session_.EndInput();
    } else if (command == "changes") {
      ExpectChanges(record);
    } else if (command == "result") {
      ExpectResult(record);
    } else if (command == "explain") {
      session_.Execute("EXPLAIN " + text);
      const std::string plan = absl::StrJoin(session_.TakeResults("explain"), "\n");
      ExpectMentions(plan, alone() ? record.expected : std::vector<std::string>{"Index: "});
    } else if (command == "rejects") {
      ExpectTally(session_.engine().status().report.rejects, record);
    } else if (command == "late") {
      ExpectTally(session_.engine().status().report.late, record);
    } else if (command == "errors") {
      // Lookalikes raise errors of their own.
      if (alone()) ExpectTally(session_.engine().status().report.query_errors, record);
    } else {
      FAIL() << "unknown command " << command;
    }
  }

  void ExpectNoUncheckedResults() const {
    for (const auto& [query, rows] : session_.results()) {
      if (!configuration_.step_for_each_row) {
        EXPECT_TRUE(Lookalikes::IsOne(query)) << query << " gave " << rows[0];
      }
      session_.Rows(query);
    }
  }

 private:
  bool alone() const { return configuration_.lookalikes == 0 && !configuration_.step_for_each_row; }

  Settings WithClock(Settings settings) {
    settings.clock = [this] { return now_.load(); };
    return settings;
  }

  void Execute(const std::string& sql, const Record& record) {
    if (absl::StrContains(sql, "DROP") || absl::StrContains(sql, "REPLACE"))
      lookalikes_.DropReaders();
    if (record.words.at(1) == "ok") {
      session_.Execute(sql);
      lookalikes_.Copy(record.body, configuration_.lookalikes);
    } else {
      ExpectError(sql, record);
    }
    has_sources_ |= absl::StrContains(sql, "SOURCE");
    MayRestart();
  }

  void MayRestart() {
    if (configuration_.restarts && !has_sources_) session_.Restart();
  }

  void ExpectChanges(const Record& record) {
    std::vector<std::string> changes = session_.TakeResults(record.words.at(1));
    for (std::string& change : changes) change.insert(0, change.starts_with("- ") ? "" : "+ ");
    std::vector<std::string> expected = record.body;
    if (configuration_.step_for_each_row) {
      EXPECT_EQ(SumOf(changes), SumOf(expected));
      return;
    }
    if (record.words.size() > 2) {
      EXPECT_EQ(record.words[2], "unordered");
      std::ranges::sort(changes);
      std::ranges::sort(expected);
    }
    EXPECT_EQ(changes, expected);
  }

  static std::map<std::string, int> SumOf(const std::vector<std::string>& changes) {
    std::map<std::string, int> sum;
    for (const std::string& change : changes) sum[change.substr(2)] += change[0] == '+' ? 1 : -1;
    std::erase_if(sum, [](const auto& row) { return row.second == 0; });
    return sum;
  }

  void ExpectResult(const Record& record) {
    session_.TakeResults(record.words.at(1));
    std::vector<std::string> expected = record.body;
    std::ranges::sort(expected);
    EXPECT_EQ(session_.Rows(record.words[1]), expected);
  }

  static void ExpectMentions(const std::string& text, const std::vector<std::string>& parts) {
    for (const std::string& part : parts) EXPECT_THAT(text, HasSubstr(part));
  }

  void ExpectTally(const Tally& tally, const Record& record) const {
    const std::string examples = absl::StrJoin(tally.examples, "\n");
    EXPECT_EQ(std::to_string(tally.count), record.words.at(1)) << examples;
    if (!configuration_.step_for_each_row) ExpectMentions(examples, record.body);
  }

  void ExpectError(const std::string& sql, const Record& record) {
    try {
      session_.Execute(sql);
      ADD_FAILURE() << "no error";
    } catch (const std::runtime_error& error) {
      EXPECT_THAT(error.what(), ::testing::StartsWith("error " + record.words.at(2)));
      ExpectMentions(error.what(), record.expected);
    }
  }

  void Insert(const std::string& text, const Record& record) {
    const bool has_options = record.words.size() > 2;
    const std::string options =
        has_options ? record.words[2]
                    : (text[0] == '{' ? "format = 'json'" : "format = 'csv', header = false");
    const bool divide = configuration_.step_for_each_row && !has_options;
    for (const std::string& rows : divide ? record.body : std::vector{text}) {
      session_.Insert(record.words.at(1),
                      absl::StrReplaceAll(rows, {{"<FF>", "\xFF"}, {"<FE>", "\xFE"}}) + "\n",
                      options);
      MayRestart();
    }
  }

  const Configuration& configuration_;
  std::atomic<int64_t> now_ = kFirstClock;
  Arena arena_;
  Session session_;
  Lookalikes lookalikes_{session_};
  bool has_sources_ = false;
};

const std::filesystem::path kCorpus = WEIR_SOURCE_DIR "/tests/corpus";

std::vector<std::string> CorpusFiles() {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(kCorpus)) {
    if (entry.path().extension() == ".test") names.push_back(entry.path().stem());
  }
  std::ranges::sort(names);
  return names;
}

bool Mentions(const std::vector<Record>& records, const char* text) {
  return std::ranges::any_of(records, [&](const Record& record) {
    return absl::StrContains(absl::StrJoin(record.body, ""), text);
  });
}

class CorpusTest : public ::testing::TestWithParam<std::string> {};

TEST_P(CorpusTest, GivesTheSameAnswersInEveryConfiguration) {
  const std::vector<Record> records = ReadRecords(kCorpus / (GetParam() + ".test"));
  ASSERT_FALSE(records.empty());
  for (const Configuration& configuration : Configurations()) {
    // What changes() gives depends on where steps begin.
    if (configuration.step_for_each_row && Mentions(records, "changes(")) continue;
    CorpusRun run(configuration);
    for (const Record& record : records) {
      SCOPED_TRACE(fmt::format("{}.test:{}, {}", GetParam(), record.line, configuration.name));
      try {
        run.Play(record);
      } catch (const std::runtime_error& error) {
        FAIL() << error.what();
      }
    }
    run.ExpectNoUncheckedResults();
    if (HasFailure()) return;
  }
}

INSTANTIATE_TEST_SUITE_P(Corpus, CorpusTest, ::testing::ValuesIn(CorpusFiles()),
                         [](const auto& info) { return info.param; });

}  // namespace
}  // namespace weir::testing
