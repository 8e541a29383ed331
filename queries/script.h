// Cuts a script into statements as it is read, so that a million of them never sit in memory.
#pragma once

#include <cstddef>
#include <istream>
#include <optional>
#include <string>
#include <string_view>

#include "core/error.h"

namespace weir {

class Script {
 public:
  // `name` is what errors call the script, such as its path.
  Script(std::string name, std::istream& input);

  // The next statement, without its semicolon, valid until the next call; nothing at the end.
  // Throws an Error for a statement over the size limit, or if the input cannot be read.
  std::optional<std::string_view> Next();

  // An error in the current statement, or one that Next threw, as users see it:
  //   error 42703 at rules.sql:12:8: stream "trades" has no column "prise"
  //     SELECT prise FROM trades
  //            ^^^^^
  //   hint: did you mean "price"?
  std::string Render(const Error& error) const;

 private:
  std::string name_;
  std::istream& input_;
};

}  // namespace weir
