#include "ingest/connectors/file/file_follower.h"

#include <algorithm>
#include <map>
#include <thread>

#include "ingest/connectors/file/file_reader.h"

namespace weir {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

constexpr auto kNap = 10ms;
constexpr auto kScanInterval = 200ms;
// A writer may go on for a moment with a file that has been renamed.
constexpr auto kGrace = 5s;

class FileFollower final : public Feed {
 public:
  FileFollower(std::string pattern, FormatChoice formats)
      : pattern_(std::move(pattern)), formats_(std::move(formats)) {
    Rescan();
  }

  // Older files are read first.
  PiecePtr ReadAny() override {
    Refresh();
    for (auto& [id, tail] : tails_) {
      if (PiecePtr parcel = Read(id)) return parcel;
    }
    return nullptr;
  }

  PiecePtr Read(PartitionId id) override {
    Tail* tail = FindUnfinished(id);
    if (tail == nullptr) return nullptr;
    PiecePtr parcel = HasMore(*tail) ? tail->reader->Poll(0ms) : nullptr;
    tail->ended = tail->reader->ended();
    if (tail->ended) ReportEnded(id);
    return parcel;
  }

  void Await(std::chrono::milliseconds timeout) override {
    std::this_thread::sleep_for(std::min(timeout, kNap));
  }

  // Since the last scan, the writer may have gone on in a new file.
  Backlog Measure(PartitionId id) override {
    Tail* tail = FindUnfinished(id);
    if (tail == nullptr) return {};
    const uint64_t position = tail->reader->position();
    if (HasMore(*tail) || tail->reader->position() != position) return {.is_behind = true};
    return {.empty_ago =
                std::chrono::ceil<std::chrono::microseconds>(steady_clock::now() - last_scan_)};
  }

  bool ended() const override { return false; }
  bool is_live() const override { return true; }
  bool is_repeatable() const override { return false; }
  std::optional<Extent> extent() const override { return std::nullopt; }

 private:
  struct Tail {
    bool is_forsaken() const { return steady_clock::now() - last_sign > kGrace; }

    std::optional<InputFile::Identity> identity;  // Empty once the file has been truncated.
    std::unique_ptr<FileReader> reader;
    steady_clock::time_point last_sign;
    bool ended = false;
  };

  Tail* FindUnfinished(PartitionId id) {
    const auto found = tails_.find(id);
    return found == tails_.end() || found->second.ended ? nullptr : &found->second;
  }

  static bool HasMore(Tail& tail) {
    const uint64_t position = tail.reader->position();
    const bool has_more = tail.reader->HasMore(0ms);
    if (has_more || tail.reader->position() != position) tail.last_sign = steady_clock::now();
    return has_more;
  }

  void Refresh() override {
    if (steady_clock::now() - last_scan_ >= kScanInterval) Rescan();
  }

  void Rescan() {
    last_scan_ = steady_clock::now();
    for (const auto& [path, facts] : InputFile::Find(pattern_)) {
      const auto known = std::ranges::find_if(
          tails_, [&](const auto& entry) { return entry.second.identity == facts.identity; });
      if (known != tails_.end()) {
        Tail& tail = known->second;
        tail.last_sign = steady_clock::now();
        if (!facts.is_regular || facts.size >= tail.reader->position()) continue;
        tail.identity.reset();
        tail.reader->Finish();
      }
      Add(path, facts.identity);
    }
    for (auto& [id, tail] : tails_) {
      if (tail.is_forsaken()) HasMore(tail);  // A last look for a sign.
      if (tail.is_forsaken()) tail.reader->Finish();
    }
    std::erase_if(
        tails_, [](const auto& entry) { return entry.second.ended && entry.second.is_forsaken(); });
  }

  void Add(const std::string& path, InputFile::Identity identity) try {
    std::unique_ptr<FileReader> reader = FileReader::Open(path, true, formats_, next_id_);
    tails_[next_id_] = {identity, std::move(reader), steady_clock::now()};
    next_id_ = ReportOpened(path) + 1;
  } catch (const Error&) {
    if (InputFile::Examine(path)) throw;  // Otherwise it was rotated away just now.
  }

  std::string pattern_;
  FormatChoice formats_;
  std::map<PartitionId, Tail> tails_;
  PartitionId next_id_ = 0;
  steady_clock::time_point last_scan_;
};

}  // namespace

std::unique_ptr<Feed> FollowFiles(std::string pattern, const FormatChoice& formats) {
  return std::make_unique<FileFollower>(std::move(pattern), formats);
}

}  // namespace weir
