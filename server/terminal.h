// Standard output, and the footer that is redrawn below it on a terminal: the current rows of
// changing results, then a line of progress.
#pragma once

#include <functional>
#include <mutex>
#include <stdexcept>
#include <string>
#include <string_view>
#include <thread>

#include "egress/printer.h"

namespace weir {

// Whoever was reading standard output, such as `head`, has gone.
class OutputClosed : public std::runtime_error {
 public:
  OutputClosed() : std::runtime_error("standard output is closed") {}
};

// Safe to use from any thread.
class Terminal {
 public:
  Terminal();

  // Throws OutputClosed, or an Error if the text cannot be written.
  void Write(std::string_view text);
  // A line on standard error.
  void Say(std::string_view line);

  // Keeps the footer up to date: with the printer's preview if standard output is a terminal, and
  // with what `describe` returns if standard error is. A run that is over in a moment shows none.
  void ShowProgress(std::function<std::string()> describe, Printer* printer = nullptr);
  void HideProgress();

 private:
  std::string ComposeFooter(const std::function<std::string()>& describe, Printer* printer) const;
  // These need the mutex.
  void DrawFooter() const;
  void EraseFooter() const;

  const bool output_is_terminal_;
  const bool errors_are_terminal_;
  const int screen_;  // The file descriptor that the footer is drawn on.
  std::mutex mutex_;
  std::string footer_;  // With the codes that draw it. Empty if none is shown.
  std::jthread progress_thread_;
};

}  // namespace weir
