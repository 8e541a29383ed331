// Draws the rows that changing results hold, as tables for people.
#pragma once

#include <span>
#include <string>

#include "egress/current_results.h"
#include "egress/printer.h"

namespace weir {

// The cells of a table's header. With `names_queries`, each row starts with its query.
std::string HeaderCells(std::span<const std::string> column_names, bool names_queries);

// Every row.
void WriteTables(std::span<const CurrentResults::Table> tables, bool names_queries,
                 const Write& write);

// The first rows of each result and a count of the rest, in lines that fit `room`. The results
// share it evenly.
std::string PreviewTables(std::span<const CurrentResults::Table> tables, bool names_queries,
                          ScreenSize room);

}  // namespace weir
