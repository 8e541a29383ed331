#include "ingest/connectors/file/file_set.h"

#include <algorithm>
#include <vector>

#include "ingest/connectors/file/file_reader.h"

namespace weir {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

// A regular file never waits, but may have much to step over before its next record.
constexpr auto kLongestSearch = 10ms;
// A pipe that has just given a large gulp is taken to have more on the way.
constexpr size_t kLargeGulp = 4096;
constexpr auto kPauseBetweenGulps = 200ms;

class FileSet final : public Feed {
 public:
  FileSet(std::span<const InputFile::Found> files, FormatChoice formats)
      : formats_(std::move(formats)) {
    for (const auto& [path, facts] : files) {
      ReportOpened(FileReader::NameOf(path));
      files_.push_back({.path = path, .is_regular = facts.is_regular});
      extent_.total += facts.size;
      all_regular_ = all_regular_ && facts.is_regular;
    }
    Open(0);
    if (files_.front().is_regular) files_.front().reader.reset();
  }

  PiecePtr ReadAny() override {
    while (!ended()) {
      const PartitionId id = first_unfinished_;
      if (PiecePtr parcel = Read(id); parcel || !files_[id].ended) return parcel;
    }
    return nullptr;
  }

  PiecePtr Read(PartitionId id) override {
    File& file = files_[id];
    if (file.ended) return nullptr;
    FileReader& reader = Open(id);
    const uint64_t position = reader.position();
    PiecePtr parcel = reader.Poll(file.is_regular ? kLongestSearch : 0ms);
    extent_.read += reader.position() - position;
    if (parcel && !file.is_regular && parcel->pieces.front().size() >= kLargeGulp)
      file.last_gulp = steady_clock::now();
    if (reader.ended()) Close(id);
    return parcel;
  }

  void Await(std::chrono::milliseconds timeout) override {
    if (!ended() && !files_[first_unfinished_].is_regular) Open(first_unfinished_).HasMore(timeout);
  }

  Backlog Measure(PartitionId id) override {
    const File& file = files_[id];
    if (file.ended) return {};
    if (file.is_regular || Open(id).HasMore(0ms)) return {.is_behind = true};
    if (steady_clock::now() - file.last_gulp < kPauseBetweenGulps) return {.is_behind = true};
    return {.empty_ago = 0us};
  }

  // Any error is left for the reading proper.
  void Preview(PartitionId id, absl::FunctionRef<bool(const PiecePtr&)> satisfied) override try {
    const auto reader = FileReader::Open(files_[id].path, false, formats_, id);
    while (!reader->ended()) {
      if (const PiecePtr parcel = reader->Poll(kLongestSearch); parcel && satisfied(parcel)) return;
    }
  } catch (const Error&) {
    return;
  }

  bool ended() const override { return first_unfinished_ == files_.size(); }
  bool is_live() const override { return false; }
  bool is_repeatable() const override { return all_regular_; }

  std::optional<Extent> extent() const override {
    if (!all_regular_) return std::nullopt;
    return Extent{ended() ? extent_.total : std::min(extent_.read, extent_.total), extent_.total};
  }

 private:
  struct File {
    std::string path;
    bool is_regular = false;
    bool ended = false;
    std::unique_ptr<FileReader> reader;
    steady_clock::time_point last_gulp;
  };

  FileReader& Open(PartitionId id) {
    File& file = files_[id];
    if (!file.reader) file.reader = FileReader::Open(file.path, false, formats_, id);
    return *file.reader;
  }

  void Close(PartitionId id) {
    files_[id].reader.reset();
    files_[id].ended = true;
    ReportEnded(id);
    while (!ended() && files_[first_unfinished_].ended) ++first_unfinished_;
  }

  FormatChoice formats_;
  std::vector<File> files_;
  PartitionId first_unfinished_ = 0;
  Extent extent_;
  bool all_regular_ = true;
};

}  // namespace

std::unique_ptr<Feed> ReadFiles(std::span<const InputFile::Found> files,
                                const FormatChoice& formats) {
  return std::make_unique<FileSet>(files, formats);
}

}  // namespace weir
