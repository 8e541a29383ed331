// Reads sources to their end, and shows what came as text.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "ingest/source.h"

namespace weir {

using Settings = std::map<std::string, std::string>;
using Lines = std::vector<std::string>;

// A folder that is removed with the object.
class ScratchFolder {
 public:
  ScratchFolder();
  ScratchFolder(const ScratchFolder&) = delete;
  ScratchFolder& operator=(const ScratchFolder&) = delete;
  ~ScratchFolder() { std::filesystem::remove_all(path_); }

  std::string PathOf(std::string_view name) const { return path_ / name; }
  // Returns the file's path.
  std::string Append(std::string_view name, std::string_view bytes) const;

 private:
  std::filesystem::path path_;
};

struct Reject {
  int line = 0;
  std::string bytes;
  std::string reason;
};
void PrintTo(const Reject& reject, std::ostream* out);
testing::Matcher<Reject> IsReject(int line, const std::string& part_of_reason);

struct Outcome {
  std::string columns;  // Such as "id bigint, name text", if they were inferred.
  Lines rows;           // Values are joined by |, and NULL is ~.
  std::vector<Reject> rejects;
  Lines notices;
  std::string error;  // With its hint.
  size_t largest_chunk = 0;

  // Adds what the source has at hand.
  void Drain(Source& source, uint32_t batch_rows = kBatchRows);
};

Options FileOptions(const std::string& path, const Settings& settings = {});

// Columns are inferred if `schema` is empty.
Outcome ReadPath(const std::string& path, const Schema& schema, const Settings& settings = {});
Outcome Read(std::string_view bytes, const Schema& schema = {}, const Settings& settings = {});
// The same through a pipe, which is drained after every `step` bytes.
Outcome Trickle(std::string_view bytes, size_t step, const Schema& schema,
                const Settings& settings = {});

// The rows, where nothing may go wrong.
Lines RowsOf(std::string_view bytes, const Schema& schema = {}, const Settings& settings = {});

std::string Repeat(std::string_view text, size_t times);

// A pipe that a source can open by name.
class Pipe {
 public:
  Pipe();
  Pipe(const Pipe&) = delete;
  Pipe& operator=(const Pipe&) = delete;
  ~Pipe();

  std::string path() const { return "/dev/fd/" + std::to_string(ends_[0]); }
  void Write(std::string_view bytes) const;
  void Close();

 private:
  int ends_[2] = {-1, -1};
};

}  // namespace weir
