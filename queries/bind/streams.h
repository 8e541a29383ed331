// Streams as statements define and name them.
#pragma once

#include <span>
#include <string_view>

#include "queries/bind/builder.h"
#include "queries/parse/syntax.h"
#include "queries/plan.h"
#include "queries/planner.h"

namespace weir {

// Throws if there is none.
const StreamDefinition& FindStream(StreamNames& streams, std::string_view name, Place place);

// Fills in the schema and generators of a stream that has its name.
void BindColumns(std::span<const syntax::ColumnDefinition> columns, Builder& builder,
                 StreamNames& streams, StreamDefinition& stream);

Error TooManyColumns();

}  // namespace weir
