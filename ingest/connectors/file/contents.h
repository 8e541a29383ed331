// What a file holds, decompressed if its first bytes say that it is gzip or Zstandard.
#pragma once

#include <chrono>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "ingest/connectors/file/input_file.h"

namespace weir {

class Decompressor;

class FileContents {
 public:
  FileContents(const std::string& path, bool follow);
  ~FileContents();

  // As InputFile::Read. Damage throws an Error, after all that came before it has been returned.
  size_t Read(std::span<char> out, std::chrono::milliseconds timeout);
  bool ended() const { return ended_; }
  // In the file as it is stored.
  uint64_t position() const { return file_.position(); }

 private:
  bool Identify(std::chrono::milliseconds timeout);
  size_t ReadPlain(std::span<char> out, std::chrono::milliseconds timeout);
  size_t Decompress(std::span<char> out, std::chrono::milliseconds timeout);

  InputFile file_;
  std::vector<char> stored_;
  std::string_view unread_;  // Within stored_.
  bool is_identified_ = false;
  std::unique_ptr<Decompressor> decompressor_;
  bool ended_ = false;
};

}  // namespace weir
