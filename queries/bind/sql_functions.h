// SQL functions as statements define and name them.
#pragma once

#include "queries/bind/builder.h"
#include "queries/parse/syntax.h"
#include "queries/plan.h"

namespace weir {

// `builder` serves the whole statement. An error in a quoted body is placed inside the quotes.
CreateFunction BindCreateFunction(const syntax::FunctionDefinition& definition, Builder& builder);

DropFunctions BindDropFunctions(const syntax::DropFunctions& drop, const Tokens& tokens);

}  // namespace weir
