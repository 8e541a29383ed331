// Files, named by a path or a glob, and standard input.
#pragma once

#include "ingest/connector.h"

namespace weir {

extern const ConnectorKind kFileConnector;

}  // namespace weir
