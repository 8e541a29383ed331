// An open file or pipe, read without waiting longer than asked.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

namespace weir {

class InputFile {
 public:
  using Identity = std::pair<uint64_t, uint64_t>;  // Device and inode.

  struct Facts {
    Identity identity;
    uint64_t size = 0;
    bool is_regular = false;
    bool is_directory = false;
  };
  // "-" is standard input. Empty if there is no such file.
  static std::optional<Facts> Examine(const std::string& path);

  struct Found {
    std::string path;
    Facts facts;
  };
  // The file of that name, or else those that match it as a glob, in order of their names.
  static std::vector<Found> Find(const std::string& pattern);

  // A regular file that is followed never ends. Throws an Error if it cannot be opened.
  InputFile(const std::string& path, bool follow);
  InputFile(const InputFile&) = delete;
  InputFile& operator=(const InputFile&) = delete;
  ~InputFile();

  // Returns 0 if nothing came within `timeout`, or at the end. Never waits for a regular file.
  size_t Read(std::span<char> out, std::chrono::milliseconds timeout);
  bool ended() const { return ended_; }
  uint64_t position() const { return position_; }

 private:
  int descriptor_;
  bool follow_;
  bool is_regular_ = false;
  bool ended_ = false;
  uint64_t position_ = 0;
};

}  // namespace weir
