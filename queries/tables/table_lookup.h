// Runs a TableLookup.
#pragma once

#include <memory>

#include "queries/shared/stream.h"
#include "queries/tables/lookup_terms.h"
#include "stems/expander.h"
#include "stems/joins/join_specs.h"

namespace weir {

// `terms` are those of the spec's condition. A row's matches come in the order of the table.
std::unique_ptr<Expander> MakeExpander(const TableLookup& spec, const LookupTerms& terms,
                                       std::shared_ptr<Table> table,
                                       const StreamSettings& settings);

}  // namespace weir
