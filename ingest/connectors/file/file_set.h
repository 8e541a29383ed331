// Reads some files or pipes once, each as a partition. A file is open only from its first parcel
// to its last.
#pragma once

#include <memory>
#include <span>

#include "ingest/connector.h"
#include "ingest/connectors/file/input_file.h"

namespace weir {

// Unless told which to read, it reads them one after another. Throws an Error if the first cannot
// be opened.
std::unique_ptr<Feed> ReadFiles(std::span<const InputFile::Found> files,
                                const FormatChoice& formats);

}  // namespace weir
