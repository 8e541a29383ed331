// Runs every file of tests/corpus under every configuration. tests/corpus/README.md has the format.

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <fstream>
#include <random>

#include "tests/engine/session.h"

namespace weir::testing {
namespace {

using ::testing::HasSubstr;

struct Configuration {
  std::string name;
  Settings settings;
  size_t lookalikes = 0;  // Other queries, for each that the test creates.
};

std::vector<Configuration> Configurations() {
  return {{"plain"},
          {"one_row_batches", {.batch_rows = 1}},
          {"threads", {.threads = 3}},
          {"random_routes", {.batch_rows = 2, .random_route_seed = 7}},
          {"crowded", {.threads = 2, .merge_limit = 0}, 500}};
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
      : lookalikes_(configuration.lookalikes), session_(configuration.settings) {}

  void Play(const Record& record) {
    const std::string& command = record.words[0];
    const std::string text = absl::StrJoin(record.body, "\n");
    if (command == "statement" && record.words.at(1) == "ok") {
      session_.Execute(text);
      AddLookalikes(record.body);
    } else if (command == "statement") {
      ExpectError(text, record);
    } else if (command == "insert") {
      Insert(text, record);
    } else if (command == "changes") {
      std::vector<std::string> changes = session_.TakeResults(record.words.at(1));
      for (std::string& change : changes) change.insert(0, "+ ");
      EXPECT_EQ(changes, record.body);
    } else if (command == "explain") {
      session_.Execute("EXPLAIN " + text);
      const std::string plan = absl::StrJoin(session_.TakeResults("explain"), "\n");
      ExpectMentions(plan,
                     lookalikes_ == 0 ? record.expected : std::vector<std::string>{"Index: "});
    } else if (command == "rejects") {
      ExpectTally(session_.engine().status().report.rejects, record);
    } else if (command == "errors") {
      // Lookalikes raise errors of their own.
      if (lookalikes_ == 0) ExpectTally(session_.engine().status().report.query_errors, record);
    } else {
      FAIL() << "unknown command " << command;
    }
  }

  void ExpectNoUncheckedResults() const {
    for (const auto& [query, rows] : session_.results())
      EXPECT_THAT(query, ::testing::StartsWith("lookalike")) << rows[0];
  }

 private:
  static void ExpectMentions(const std::string& text, const std::vector<std::string>& parts) {
    for (const std::string& part : parts) EXPECT_THAT(text, HasSubstr(part));
  }

  static void ExpectTally(const Tally& tally, const Record& record) {
    const std::string examples = absl::StrJoin(tally.examples, "\n");
    EXPECT_EQ(std::to_string(tally.count), record.words.at(1)) << examples;
    ExpectMentions(examples, record.body);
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
    const std::string options =
        record.words.size() > 2
            ? record.words[2]
            : (text[0] == '{' ? "format = 'json'" : "format = 'csv', header = false");
    session_.Insert(record.words.at(1),
                    absl::StrReplaceAll(text, {{"<FF>", "\xFF"}, {"<FE>", "\xFE"}}) + "\n",
                    options);
  }

  // Copies of each one-line query with a digit or a quoted letter changed, which share its index.
  void AddLookalikes(const std::vector<std::string>& lines) {
    for (const std::string& line : lines) {
      const size_t select = line.find(" AS SELECT ");
      if (!line.starts_with("CREATE QUERY") || select == std::string::npos || !line.ends_with(';'))
        continue;
      for (size_t i = 0; i < lookalikes_; ++i) {
        std::string copy = line.substr(select);
        bool quoted = false;
        for (char& c : copy) {
          quoted ^= c == '\'';
          if (random_() % 4 != 0) continue;
          if (absl::ascii_isdigit(c)) c = static_cast<char>('0' + (random_() % 10));
          if (quoted && absl::ascii_islower(c)) c = static_cast<char>('a' + (random_() % 26));
        }
        try {
          session_.Execute(fmt::format("CREATE QUERY lookalike{}{}", added_, copy));
          ++added_;
        } catch (const std::runtime_error&) {
          continue;  // The change spoiled a literal.
        }
      }
    }
  }

  size_t lookalikes_;
  size_t added_ = 0;
  std::mt19937 random_{1};
  Session session_;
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

class CorpusTest : public ::testing::TestWithParam<std::string> {};

TEST_P(CorpusTest, GivesTheSameAnswersInEveryConfiguration) {
  const std::vector<Record> records = ReadRecords(kCorpus / (GetParam() + ".test"));
  ASSERT_FALSE(records.empty());
  for (const Configuration& configuration : Configurations()) {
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
