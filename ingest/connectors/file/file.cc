#include "ingest/connectors/file/file.h"

#include <fmt/format.h>
#include <glob.h>

#include <algorithm>
#include <array>
#include <deque>
#include <thread>

#include "ingest/connectors/file/file_reader.h"

namespace weir {
namespace {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

struct FoundFile {
  std::string path;
  InputFile::Facts facts;
};

// In order of their names.
std::vector<FoundFile> FindFiles(const std::string& pattern) {
  if (const auto facts = InputFile::Examine(pattern)) return {{pattern, *facts}};
  glob_t matches{};
  const std::unique_ptr<glob_t, decltype(&globfree)> owner(&matches, globfree);
  std::vector<FoundFile> files;
  if (glob(pattern.c_str(), GLOB_BRACE, nullptr, &matches) != 0) return files;
  for (const char* path : std::span(matches.gl_pathv, matches.gl_pathc)) {
    const auto facts = InputFile::Examine(path);
    if (facts && !facts->is_directory) files.push_back({path, *facts});
  }
  return files;
}

// Reads files one after another, each to its end.
class FileSequence final : public Feed {
 public:
  FileSequence(std::vector<FoundFile> files, FormatChoice formats)
      : files_(std::move(files)), formats_(std::move(formats)) {
    for (const FoundFile& file : files_) {
      total_bytes_ += file.facts.size;
      all_regular_ = all_regular_ && file.facts.is_regular;
    }
    reader_ = FileReader::Open(files_.front().path, false, formats_);
  }

  std::shared_ptr<const Parcel> Poll(std::chrono::milliseconds timeout) override {
    while (!ended()) {
      if (!reader_) reader_ = FileReader::Open(files_[current_].path, false, formats_);
      if (auto parcel = reader_->Poll(timeout); parcel || !reader_->ended()) return parcel;
      done_bytes_ += files_[current_++].facts.size;
      reader_.reset();
    }
    return nullptr;
  }

  bool ended() const override { return current_ == files_.size(); }
  bool is_repeatable() const override { return all_regular_; }

  std::optional<Source::Extent> extent() const override {
    if (!all_regular_) return std::nullopt;
    const uint64_t read = done_bytes_ + (reader_ ? reader_->position() : 0);
    return Source::Extent{std::min(read, total_bytes_), total_bytes_};
  }

 private:
  std::vector<FoundFile> files_;
  FormatChoice formats_;
  std::unique_ptr<FileReader> reader_;
  size_t current_ = 0;
  uint64_t done_bytes_ = 0;
  uint64_t total_bytes_ = 0;
  bool all_regular_ = true;
};

// Reads every file that matches, now or later, as it grows. A file is known by its inode, so one
// that is rotated away is read to its end, and once.
class FileFollower final : public Feed {
 public:
  FileFollower(std::string pattern, FormatChoice formats)
      : pattern_(std::move(pattern)), formats_(std::move(formats)) {
    Rescan();
  }

  std::shared_ptr<const Parcel> Poll(std::chrono::milliseconds timeout) override {
    const auto deadline = Clock::now() + timeout;
    while (true) {
      if (Clock::now() >= next_scan_) Rescan();
      if (auto parcel = PollEach()) return parcel;
      if (Clock::now() >= deadline) return nullptr;
      std::this_thread::sleep_until(std::min(deadline, Clock::now() + kNap));
    }
  }

  bool ended() const override { return false; }
  bool is_repeatable() const override { return false; }
  std::optional<Source::Extent> extent() const override { return std::nullopt; }

 private:
  static constexpr auto kNap = 10ms;
  static constexpr auto kScanInterval = 200ms;
  // A writer may go on for a moment with a file that has been renamed.
  static constexpr auto kGrace = 5s;

  struct Tail {
    std::optional<InputFile::Identity> identity;  // Empty once the file has been truncated.
    std::unique_ptr<FileReader> reader;
    Clock::time_point last_sign;
  };

  std::shared_ptr<const Parcel> PollEach() {
    for (Tail& tail : tails_) {
      const uint64_t position = tail.reader->position();
      auto parcel = tail.reader->Poll(0ms);
      if (parcel || tail.reader->position() != position) tail.last_sign = Clock::now();
      if (parcel) return parcel;
      if (Clock::now() - tail.last_sign > kGrace) tail.reader->Finish();
    }
    return nullptr;
  }

  void Rescan() {
    std::erase_if(tails_, [](const Tail& tail) {
      return tail.reader->ended() && Clock::now() - tail.last_sign > kGrace;
    });
    for (const auto& [path, facts] : FindFiles(pattern_)) {
      const auto tail = std::ranges::find(tails_, facts.identity, &Tail::identity);
      if (tail != tails_.end()) {
        tail->last_sign = Clock::now();
        if (!facts.is_regular || facts.size >= tail->reader->position()) continue;
        tail->identity.reset();
        tail->reader->Finish();
      }
      try {
        tails_.push_back({facts.identity, FileReader::Open(path, true, formats_), Clock::now()});
      } catch (const Error&) {
        if (InputFile::Examine(path)) throw;  // Otherwise it was rotated away just now.
      }
    }
    next_scan_ = Clock::now() + kScanInterval;
  }

  std::string pattern_;
  FormatChoice formats_;
  std::deque<Tail> tails_;  // Older files are read first.
  Clock::time_point next_scan_;
};

std::unique_ptr<Feed> OpenFiles(const Options& options, const FormatChoice& formats) {
  const Option& path = RequireOption(options, "path");
  const Option* follow_option = options.Find("follow");
  const bool follow = follow_option != nullptr && follow_option->AsBool() && path.value != "-";
  const bool is_glob = path.value.find_first_of("*?[{") != std::string::npos;

  std::vector<FoundFile> files = FindFiles(path.value);
  if (files.empty() && !(follow && is_glob)) {
    throw Error(sqlstate::kIo, fmt::format("cannot read {}: {}", path.value,
                                           is_glob ? "no file matches" : "there is no such file"))
        .At(path.place);
  }
  if (!files.empty() && files.front().facts.is_directory) {
    throw Error(sqlstate::kIo, fmt::format("cannot read {}: it is a folder", path.value))
        .At(path.place)
        .Hint("name its files with a glob, such as 'folder/*.csv'");
  }
  if (follow) return std::make_unique<FileFollower>(path.value, formats);
  return std::make_unique<FileSequence>(std::move(files), formats);
}

constexpr std::array<std::string_view, 2> kOptionKeys = {"path", "follow"};

}  // namespace

constinit const ConnectorKind kFileConnector = {"file", kOptionKeys, OpenFiles};

}  // namespace weir
