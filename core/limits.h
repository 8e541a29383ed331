// Every stated limit on input. docs/limits.md lists them for users.
#pragma once

#include <cstddef>

namespace weir {

// One JSON value, CSV row or Kafka message.
inline constexpr size_t kMaxRecordBytes = size_t{16} << 20;
// One value that a function computes.
inline constexpr size_t kMaxValueBytes = size_t{16} << 20;
inline constexpr size_t kMaxJsonDepth = 256;
inline constexpr size_t kMaxRegexBytes = size_t{256} << 10;
inline constexpr size_t kMaxRegexDepth = 100;
// Of a number in jsonb, which holds 1e400 with its zeros written out.
inline constexpr int kMaxJsonExponent = 1000;
inline constexpr size_t kMaxColumns = 1600;

inline constexpr size_t kMaxStatementBytes = size_t{16} << 20;
inline constexpr size_t kMaxStatementTokens = 1'000'000;
inline constexpr size_t kMaxNameBytes = 63;
inline constexpr size_t kMaxOptions = 1000;
inline constexpr size_t kMaxExpressionDepth = 1000;
// Counted after subqueries are inlined, which can multiply them.
inline constexpr size_t kMaxExpressionNodes = 1'000'000;
inline constexpr size_t kMaxBranches = 10'000;
// Terms visited while inlining, where a large constant counts as many.
inline constexpr size_t kMaxBindingSteps = 4'000'000;

inline constexpr size_t kMaxGroupingSets = 4096;
// The windows of one hop that hold the same row: its size over its slide.
inline constexpr size_t kMaxWindowsPerRow = 100'000;
// Stateful operators, or queries, that read one another in a chain.
inline constexpr size_t kMaxStages = 100;
// The items of one FROM, and the joins that the subqueries of one SELECT need.
inline constexpr size_t kMaxJoinInputs = 64;

}  // namespace weir
