// Says how a query is indexed and what it shares with others.
#pragma once

#include <string>
#include <vector>

#include "queries/shared/catalog.h"

namespace weir {

// The query's filters have been indexed.
std::vector<std::string> ExplainQuery(const Query& query);

}  // namespace weir
