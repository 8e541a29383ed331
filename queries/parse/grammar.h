// Reads the parts of a statement that are in PostgreSQL's grammar into syntax trees. Each function
// throws unless the tokens are exactly one such part, and Weir supports all that it says.
#pragma once

#include <string>
#include <vector>

#include "queries/parse/syntax.h"
#include "queries/parse/tokens.h"

namespace weir {

syntax::Select ParseSelect(const Tokens& tokens);

// The column list of CREATE TABLE, with its brackets.
std::vector<syntax::ColumnDefinition> ParseColumns(const Tokens& tokens);

// Whole statements, which begin with CREATE [OR REPLACE] FUNCTION and with DROP FUNCTION.
syntax::FunctionDefinition ParseCreateFunction(const Tokens& tokens);
syntax::DropFunctions ParseDropFunctions(const Tokens& tokens);

// What a string or a name with escapes stands for.
std::string ParseEscaped(const Tokens& tokens);

}  // namespace weir
