// What users are told about SQL that PostgreSQL parses and Weir does not run.
#pragma once

#include <optional>
#include <string_view>

#include "queries/parse/postgres.h"

namespace weir {

// "<what> is not supported".
Error Unsupported(std::string_view what, Place place, std::string_view hint = {});

// The refusal of `node`, which is part of `tree`.
Error Refuse(const Node& node, const ParseTree& tree, const Tokens& tokens);

// Throws if any part of the tree was not read, so that nothing is ever half-obeyed.
void RefuseUnread(const ParseTree& tree, const Tokens& tokens);
// Throws at a join of another dialect, such as ASOF JOIN, which PostgreSQL reads as an alias.
void RefuseForeignJoins(const Tokens& tokens);

// The refusal of a function that Weir lacks on purpose, such as random(), if this is one.
std::optional<Error> RefuseFunction(std::string_view name, Place place);

// The refusal of a statement of PostgreSQL's, or a planned one of Weir's, if one begins at `first`.
std::optional<Error> RefuseStatement(const Tokens& tokens, TokenIndex first);

}  // namespace weir
