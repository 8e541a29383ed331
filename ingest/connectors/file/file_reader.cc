#include "ingest/connectors/file/file_reader.h"

#include <fmt/format.h>

#include <utility>

#include "core/limits.h"
#include "ingest/buffer.h"
#include "ingest/bytes.h"

namespace weir {
namespace {

using namespace std::chrono_literals;

struct FileParcel final : Parcel {
  std::string Locate(const char* record) const override {
    return fmt::format("{}:{}", name,
                       first_line + CountByte({pieces.front().data(), record}, line_end));
  }

  std::string name;
  uint64_t first_line = 1;
  char line_end = '\n';
};

Error InFile(const std::string& name, const Error& error) {
  return Error(error.code(), fmt::format("cannot read {}: {}", name, error.what()))
      .Hint(error.hint());
}

}  // namespace

std::unique_ptr<FileReader> FileReader::Open(const std::string& path, bool follow,
                                             const FormatChoice& formats, PartitionId partition) {
  try {
    return std::make_unique<FileReader>(path, follow, formats, partition);
  } catch (const Error& error) {
    throw InFile(NameOf(path), error);
  }
}

FileReader::FileReader(const std::string& path, bool follow, const FormatChoice& formats,
                       PartitionId partition)
    : name_(NameOf(path)), partition_(partition), formats_(formats), contents_(path, follow) {}

std::shared_ptr<const Parcel> FileReader::Poll(std::chrono::milliseconds timeout) {
  if (!HasMore(timeout)) return nullptr;
  std::shared_ptr<const Parcel> parcel = std::move(ahead_);
  // Ending with the last parcel lets a short file be closed at once.
  if (flow_ == Flow::kEnded) {
    ahead_ = Cut();
    ended_ = !ahead_ && !failure_;
  }
  return parcel;
}

bool FileReader::HasMore(std::chrono::milliseconds timeout) {
  const auto deadline = std::chrono::steady_clock::now() + timeout;
  for (bool has_read = false; !ended_; has_read = true) {
    if (!ahead_) ahead_ = Cut();
    if (ahead_) return true;
    if (failure_) throw InFile(name_, *failure_);
    ended_ = flow_ == Flow::kEnded;
    const auto left =
        std::chrono::ceil<std::chrono::milliseconds>(deadline - std::chrono::steady_clock::now());
    if (ended_ || (has_read && left <= 0ms) || !Fill(std::max(left, 0ms))) break;
    needs_more_ = false;
  }
  return false;
}

void FileReader::Finish() {
  if (!buffer_) MakeRoom();
  flow_ = Flow::kEnded;
  needs_more_ = false;
}

// A long record doubles the room each time, so that it is not searched over and over.
void FileReader::MakeRoom() {
  const size_t wanted = std::clamp(2 * pending_.size(), kChunkBytes,
                                   std::max(pending_.size(), kMaxRecordBytes) + kChunkBytes);
  const bool is_in_place = buffer_ && !buffer_is_lent_ && pending_.data() == buffer_.get();
  if (is_in_place && pending_.size() < capacity_) return;
  std::shared_ptr<char[]> buffer = TakeBuffer(wanted);
  pending_ = {buffer.get(), pending_.copy(buffer.get(), pending_.size())};
  buffer_ = std::move(buffer);
  capacity_ = wanted;
  buffer_is_lent_ = false;
}

// Returns whether there is anything new for the framer.
bool FileReader::Fill(std::chrono::milliseconds timeout) {
  MakeRoom();
  const size_t old_size = pending_.size();
  const Flow old_flow = std::exchange(flow_, Flow::kFlowing);
  // Bytes that are left over from a full buffer may be a whole record, which must not wait.
  if (old_flow == Flow::kFlowing && old_size > 0) timeout = 0ms;
  try {
    while (pending_.size() < capacity_ && flow_ == Flow::kFlowing) {
      const std::span room(buffer_.get() + pending_.size(), capacity_ - pending_.size());
      const size_t size = contents_.Read(room, timeout);
      pending_ = {buffer_.get(), pending_.size() + size};
      if (size == 0) flow_ = contents_.ended() ? Flow::kEnded : Flow::kPaused;
      // A long record comes through a pipe in many gulps, which are worth a short wait.
      timeout = old_size > kChunkBytes ? 5ms : 0ms;
    }
  } catch (const Error& error) {
    failure_ = error;
    flow_ = Flow::kPaused;
    return true;
  }
  return pending_.size() > old_size || flow_ != old_flow;
}

bool FileReader::ChooseFormat() {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (pending_.starts_with(kByteOrderMark)) pending_.remove_prefix(kByteOrderMark.size());
  if (flow_ == Flow::kPaused && !formats_.IsSettledBy(pending_)) return false;
  framer_ = formats_.ForFile(name_, pending_).FrameFile();
  return true;
}

std::shared_ptr<const Parcel> FileReader::Cut() try {
  while (!needs_more_ && (framer_ || ChooseFormat())) {
    Framing frame = framer_->Next(pending_, flow_);
    if (frame.kind == Framing::Kind::kNeedMore) break;
    if (frame.kind != Framing::Kind::kSkip) return MakeParcel(std::move(frame));
    Consume(frame.size);
  }
  needs_more_ = true;
  return nullptr;
} catch (const Error& error) {
  if (!failure_) failure_ = error;
  needs_more_ = true;
  return nullptr;
}

std::shared_ptr<const Parcel> FileReader::MakeParcel(Framing frame) {
  auto parcel = std::make_shared<FileParcel>();
  parcel->partition = partition_;
  parcel->buffer = buffer_;
  parcel->pieces = {pending_.substr(0, frame.size)};
  if (frame.kind == Framing::Kind::kRecords) parcel->syntax = framer_->syntax();
  parcel->refusal = std::move(frame.reason);
  parcel->name = name_;
  parcel->first_line = line_;
  buffer_is_lent_ = true;
  Consume(frame.size);
  if (line_end_ != '\0') parcel->line_end = line_end_;
  return parcel;
}

void FileReader::Consume(size_t size) {
  const std::string_view bytes = pending_.substr(0, size);
  if (line_end_ == '\0' && FindLineEnd(bytes.data(), EndOf(bytes)) != EndOf(bytes)) {
    line_end_ = pending_.find('\n') == std::string_view::npos ? '\r' : '\n';
  }
  if (line_end_ != '\0') line_ += CountByte(bytes, line_end_);
  pending_.remove_prefix(size);
}

}  // namespace weir
