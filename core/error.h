// Errors that fail a statement or a run. Errors that touch one row are values: see row_result.h.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace weir {

// PostgreSQL's SQLSTATE codes.
namespace sqlstate {
inline constexpr std::string_view kConnectionFailure = "08006";
inline constexpr std::string_view kNotSupported = "0A000";
inline constexpr std::string_view kOutOfRange = "22003";
inline constexpr std::string_view kNullValue = "22004";
inline constexpr std::string_view kInvalidFrameSize = "22013";
inline constexpr std::string_view kInvalidLimit = "2201W";
inline constexpr std::string_view kInvalidOffset = "2201X";
inline constexpr std::string_view kInvalidEncoding = "22021";
inline constexpr std::string_view kInvalidParameter = "22023";
inline constexpr std::string_view kBadFileFormat = "22P04";
inline constexpr std::string_view kDependentObjects = "2BP01";
inline constexpr std::string_view kSyntax = "42601";
inline constexpr std::string_view kNameTooLong = "42622";
inline constexpr std::string_view kDuplicateColumn = "42701";
inline constexpr std::string_view kAmbiguousColumn = "42702";
inline constexpr std::string_view kUndefinedColumn = "42703";
inline constexpr std::string_view kUndefinedObject = "42704";
inline constexpr std::string_view kDuplicateObject = "42710";
inline constexpr std::string_view kDuplicateAlias = "42712";
inline constexpr std::string_view kDuplicateFunction = "42723";
inline constexpr std::string_view kAmbiguousFunction = "42725";
inline constexpr std::string_view kGrouping = "42803";
inline constexpr std::string_view kTypeMismatch = "42804";
inline constexpr std::string_view kWrongObjectType = "42809";
inline constexpr std::string_view kCannotCast = "42846";
inline constexpr std::string_view kUndefinedFunction = "42883";
inline constexpr std::string_view kUndefinedRelation = "42P01";
inline constexpr std::string_view kUndefinedParameter = "42P02";
inline constexpr std::string_view kDuplicateRelation = "42P07";
inline constexpr std::string_view kInvalidColumnReference = "42P10";
inline constexpr std::string_view kInvalidFunctionDefinition = "42P13";
inline constexpr std::string_view kInvalidDefinition = "42P17";
inline constexpr std::string_view kIndeterminateType = "42P18";
inline constexpr std::string_view kWindowing = "42P20";
inline constexpr std::string_view kOutOfMemory = "53200";
inline constexpr std::string_view kLimitExceeded = "54000";
inline constexpr std::string_view kTooComplex = "54001";
inline constexpr std::string_view kNotInPrerequisiteState = "55000";
inline constexpr std::string_view kIo = "58030";
inline constexpr std::string_view kDataCorrupted = "XX001";
}  // namespace sqlstate

// Bytes of a statement's text. A length of 0 means "the token that starts here".
struct Place {
  size_t offset = 0;
  size_t length = 0;
};

// Says what went wrong, where in the statement, and what to do next:
//   throw Error(sqlstate::kUndefinedColumn, message).At(place).Hint(hint);
class Error : public std::runtime_error {
 public:
  // `code` must outlive the error, as the constants above do.
  Error(std::string_view code, const std::string& message)
      : std::runtime_error(message), code_(code) {}

  // The first place given wins, so that callers can add a rough one to any error that passes.
  [[nodiscard]] Error At(std::optional<Place> place) const;
  [[nodiscard]] Error Hint(std::string hint) const;

  std::string_view code() const { return code_; }
  const std::optional<Place>& place() const { return place_; }
  const std::string& hint() const { return hint_; }

 private:
  std::string_view code_;
  std::optional<Place> place_;
  std::string hint_;
};

// The hint `did you mean "price"?` if one of `known` is a near miss for `name`; otherwise empty.
std::string DidYouMean(std::string_view name, std::span<const std::string_view> known);

}  // namespace weir
