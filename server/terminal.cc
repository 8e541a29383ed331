#include "server/terminal.h"

#include <absl/strings/str_replace.h>
#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <chrono>
#include <condition_variable>
#include <system_error>
#include <utility>

#include "core/error.h"
#include "core/printable.h"

namespace weir {
namespace {

using Clock = std::chrono::steady_clock;

constexpr Clock::duration kRedrawInterval = std::chrono::milliseconds(400);
// A preview of millions of rows holds up the run, so each is followed by a rest this much longer.
constexpr int kRestPerRedraw = 10;
constexpr ScreenSize kUsualScreen = {.lines = 24, .columns = 80};

// Returns 0, or the errno.
int WriteAll(int descriptor, std::string_view text) {
  while (!text.empty()) {
    const ssize_t written = write(descriptor, text.data(), text.size());
    if (written >= 0) {
      text.remove_prefix(written);
    } else if (errno != EINTR) {
      return errno;
    }
  }
  return 0;
}

ScreenSize SizeOf(int screen) {
  winsize size = {};
  if (ioctl(screen, TIOCGWINSZ, &size) != 0 || size.ws_row == 0 || size.ws_col == 0)
    return kUsualScreen;
  return {.lines = size.ws_row, .columns = size.ws_col};
}

// Overwrites the screen from the cursor down, with wrapping off, and goes back to where it began.
// So the footer can be erased without knowing its height, which a resize may have changed.
std::string DrawnInPlace(const std::string& text) {
  const auto line_ends = std::ranges::count(text, '\n');
  return fmt::format("\r\x1B[?7l{}\x1B[J\x1B[?7h\r{}",
                     absl::StrReplaceAll(text, {{"\n", "\x1B[K\n"}}),
                     line_ends > 0 ? fmt::format("\x1B[{}A", line_ends) : "");
}

}  // namespace

Terminal::Terminal()
    : output_is_terminal_(isatty(STDOUT_FILENO) != 0),
      errors_are_terminal_(isatty(STDERR_FILENO) != 0),
      screen_(output_is_terminal_ ? STDOUT_FILENO : STDERR_FILENO) {}

void Terminal::Write(std::string_view text) {
  std::unique_lock lock(mutex_, std::defer_lock);
  if (output_is_terminal_) {
    lock.lock();
    EraseFooter();
  }
  const int error = WriteAll(STDOUT_FILENO, text);
  if (error == EPIPE) throw OutputClosed();
  if (error != 0) {
    throw Error(sqlstate::kIo,
                "cannot write the results: " + std::generic_category().message(error));
  }
  if (output_is_terminal_) DrawFooter();
}

void Terminal::Say(std::string_view line) {
  const std::scoped_lock lock(mutex_);
  EraseFooter();
  // If this fails, there is nowhere left to say so.
  WriteAll(STDERR_FILENO, fmt::format("{}{}", line, line.ends_with('\n') ? "" : "\n"));
  DrawFooter();
}

void Terminal::ShowProgress(std::function<std::string()> describe, Printer* printer) {
  if (!output_is_terminal_ && !errors_are_terminal_) return;
  HideProgress();
  progress_thread_ =
      std::jthread([this, printer, describe = std::move(describe)](const std::stop_token& stop) {
        std::condition_variable_any stopped;
        std::unique_lock lock(mutex_);
        Clock::duration rest = kRedrawInterval;
        while (!stopped.wait_for(lock, stop, rest, [&] { return stop.stop_requested(); })) {
          lock.unlock();
          const Clock::time_point start = Clock::now();
          std::string footer = ComposeFooter(describe, printer);
          rest = std::max(kRedrawInterval, (Clock::now() - start) * kRestPerRedraw);
          lock.lock();
          if (footer.empty()) EraseFooter();
          footer_ = std::move(footer);
          DrawFooter();
        }
      });
}

void Terminal::HideProgress() {
  progress_thread_ = {};
  const std::scoped_lock lock(mutex_);
  EraseFooter();
  footer_.clear();
}

std::string Terminal::ComposeFooter(const std::function<std::string()>& describe,
                                    Printer* printer) const {
  // The last line is for progress. Terminals differ in what they do after the last column.
  const ScreenSize screen = SizeOf(screen_);
  const ScreenSize room = {.lines = screen.lines - 1, .columns = screen.columns - 1};
  std::string text = output_is_terminal_ && printer != nullptr ? printer->Preview(room) : "";
  if (errors_are_terminal_) text += CutToWidth(describe(), room.columns);
  return text.empty() ? text : DrawnInPlace(text);
}

void Terminal::DrawFooter() const { WriteAll(screen_, footer_); }

void Terminal::EraseFooter() const {
  // From the second column, since tmux saves to its history a screen that is cleared whole.
  if (!footer_.empty()) WriteAll(screen_, "\r \x1B[J\r");
}

}  // namespace weir
