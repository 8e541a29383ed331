// Carries out INSERT, UPDATE, DELETE and TRUNCATE, with PostgreSQL's meaning.
#pragma once

#include <cstddef>
#include <string_view>

#include "queries/tables/modification.h"
#include "queries/tables/table.h"

namespace weir {

// Makes an edit of the table, for the caller to commit. If it throws, as it does if the table grows
// past `max_bytes`, the table is as it was.
void Modify(const Modification& modification, Table& table, size_t max_bytes);

Error TableTooLarge(std::string_view name);

}  // namespace weir
