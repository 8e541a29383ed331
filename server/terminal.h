// Standard output, and the line of progress that shares a terminal with it.
#pragma once

#include <functional>
#include <mutex>
#include <stdexcept>
#include <string>
#include <string_view>
#include <thread>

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

  // If standard error is a terminal, keeps what `describe` returns on its last line. A run that is
  // over in a moment shows nothing.
  void ShowProgress(std::function<std::string()> describe);
  void HideProgress();

 private:
  void DrawProgress(std::string line);
  void EraseProgress();

  const bool output_is_terminal_;
  std::mutex mutex_;
  bool progress_drawn_ = false;
  std::jthread progress_thread_;
};

}  // namespace weir
