// Reads CREATE FUNCTION and DROP FUNCTION from PostgreSQL's parse tree. For grammar.cc.
#pragma once

#include "queries/parse/expression_reader.h"
#include "queries/parse/postgres.h"
#include "queries/parse/syntax.h"

namespace weir {

// Each throws unless it has read the whole tree.
syntax::FunctionDefinition ReadCreateFunction(const ParseTree& tree, ExpressionReader& reader);
syntax::DropFunctions ReadDropFunctions(const ParseTree& tree, ExpressionReader& reader);

}  // namespace weir
