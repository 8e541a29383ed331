// The columns of a table, as statements define them and assign to them.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "queries/bind/builder.h"
#include "queries/parse/table_grammar.h"
#include "queries/plan.h"
#include "queries/planner.h"

namespace weir {

// Fills in all but the options of a table that has its name.
void BindTableElements(const syntax::TableElements& elements, Builder& builder,
                       StreamNames& streams, StreamDefinition& table);

// These throw if there is none.
const StreamDefinition& FindTable(StreamNames& streams, const Name& name);
uint32_t FindColumn(const StreamDefinition& table, std::string_view name, Place place);

// The value as it would be stored in the column. Throws if the column cannot be given one like it.
ExprPtr BindAssigned(const Operand& value, const Column& column, Builder& builder);

}  // namespace weir
