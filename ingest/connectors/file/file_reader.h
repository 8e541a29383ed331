// Cuts one file into parcels.
#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <string>

#include "ingest/connector.h"
#include "ingest/connectors/file/contents.h"

namespace weir {

// Its errors name the file. Once it has thrown one, it throws the same at every poll.
class FileReader {
 public:
  // `formats` must outlive the reader.
  static std::unique_ptr<FileReader> Open(const std::string& path, bool follow,
                                          const FormatChoice& formats, PartitionId partition);
  FileReader(const std::string& path, bool follow, const FormatChoice& formats,
             PartitionId partition);

  // What users call the file at this path.
  static std::string NameOf(const std::string& path) { return path == "-" ? "stdin" : path; }

  std::shared_ptr<const Parcel> Poll(std::chrono::milliseconds timeout);
  // Whether Poll has something, which it reads ahead to find out.
  bool HasMore(std::chrono::milliseconds timeout);
  // Takes what has been read as all that there is.
  void Finish();

  bool ended() const { return ended_; }
  uint64_t position() const { return contents_.position(); }

 private:
  void MakeRoom();
  bool Fill(std::chrono::milliseconds timeout);
  bool ChooseFormat();
  std::shared_ptr<const Parcel> Cut();
  std::shared_ptr<const Parcel> MakeParcel(Framing frame);
  void Consume(size_t size);

  std::string name_;
  PartitionId partition_;
  const FormatChoice& formats_;
  FileContents contents_;
  std::unique_ptr<Framer> framer_;

  std::shared_ptr<char[]> buffer_;
  size_t capacity_ = 0;
  bool buffer_is_lent_ = false;
  std::string_view pending_;  // Read, but not yet framed.
  Flow flow_ = Flow::kFlowing;
  bool needs_more_ = true;
  std::shared_ptr<const Parcel> ahead_;

  uint64_t line_ = 1;
  char line_end_ = '\0';  // The byte that lines are counted by, once one has been seen.
  std::optional<Error> failure_;
  bool ended_ = false;
};

}  // namespace weir
