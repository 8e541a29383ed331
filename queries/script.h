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
  // A position in the script, as editors count it.
  struct Position {
    void Advance(std::string_view text);

    size_t line = 1;
    size_t column = 1;
  };

  // Where the statement at `begin_` ends, if the buffer reaches that far.
  std::optional<size_t> FindEnd();
  // Drops what lies before `begin_`, and appends more of the input.
  void Refill();

  std::string name_;
  std::istream& input_;
  bool exhausted_ = false;
  std::string buffer_;
  Position buffer_position_;
  size_t begin_ = 0;  // Of the current statement, in the buffer.
  size_t next_ = 0;   // Where to look for the one after it.
};

}  // namespace weir
