// Reads every file that matches a path or a glob, now or later, as it grows. A file is known by its
// inode, so one that is rotated away is read to its end, and once. Each is a partition.
#pragma once

#include <memory>
#include <string>

#include "ingest/connector.h"

namespace weir {

std::unique_ptr<Feed> FollowFiles(std::string pattern, const FormatChoice& formats);

}  // namespace weir
