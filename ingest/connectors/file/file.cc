#include "ingest/connectors/file/file.h"

#include <fmt/format.h>

#include <array>

#include "ingest/connectors/file/file_follower.h"
#include "ingest/connectors/file/file_set.h"

namespace weir {
namespace {

std::unique_ptr<Feed> OpenFiles(const Options& options, const FormatChoice& formats) {
  const Option& path = RequireOption(options, "path");
  const Option* follow_option = options.Find("follow");
  const bool follow = follow_option != nullptr && follow_option->AsBool() && path.value != "-";
  const bool is_glob = path.value.find_first_of("*?[{") != std::string::npos;

  const std::vector<InputFile::Found> files = InputFile::Find(path.value);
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
  if (follow) return FollowFiles(path.value, formats);
  return ReadFiles(files, formats);
}

constexpr std::array<std::string_view, 2> kOptionKeys = {"path", "follow"};

}  // namespace

constinit const ConnectorKind kFileConnector = {"file", kOptionKeys, OpenFiles};

}  // namespace weir
