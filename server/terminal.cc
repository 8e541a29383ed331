#include "server/terminal.h"

#include <fmt/core.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <cerrno>
#include <chrono>
#include <condition_variable>
#include <cstdio>
#include <system_error>
#include <utility>

#include "core/error.h"

namespace weir {
namespace {

constexpr std::chrono::milliseconds kProgressInterval(400);

void WriteToStandardError(std::string_view text) {
  // If this fails, there is nowhere left to say so.
  static_cast<void>(std::fwrite(text.data(), 1, text.size(), stderr));
}

}  // namespace

Terminal::Terminal() : output_is_terminal_(isatty(STDOUT_FILENO) != 0) {}

void Terminal::Write(std::string_view text) {
  std::unique_lock lock(mutex_, std::defer_lock);
  if (output_is_terminal_) {
    lock.lock();
    EraseProgress();
  }
  while (!text.empty()) {
    const ssize_t written = write(STDOUT_FILENO, text.data(), text.size());
    if (written >= 0) {
      text.remove_prefix(written);
    } else if (errno == EPIPE) {
      throw OutputClosed();
    } else if (errno != EINTR) {
      throw Error(sqlstate::kIo,
                  "cannot write the results: " + std::generic_category().message(errno));
    }
  }
}

void Terminal::Say(std::string_view line) {
  const std::scoped_lock lock(mutex_);
  EraseProgress();
  WriteToStandardError(fmt::format("{}{}", line, line.ends_with('\n') ? "" : "\n"));
}

void Terminal::ShowProgress(std::function<std::string()> describe) {
  if (isatty(STDERR_FILENO) == 0) return;
  progress_thread_ = std::jthread([this,
                                   describe = std::move(describe)](const std::stop_token& stop) {
    std::condition_variable_any stopped;
    std::unique_lock lock(mutex_);
    while (!stopped.wait_for(lock, stop, kProgressInterval, [&] { return stop.stop_requested(); }))
      DrawProgress(describe());
  });
}

void Terminal::HideProgress() {
  progress_thread_ = {};
  const std::scoped_lock lock(mutex_);
  EraseProgress();
}

void Terminal::DrawProgress(std::string line) {
  // A line that wrapped could not be erased.
  winsize size = {};
  if (ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 && line.size() >= size.ws_col)
    line.resize(size.ws_col - 1);
  WriteToStandardError(fmt::format("\r{}\x1B[K", line));
  progress_drawn_ = true;
}

void Terminal::EraseProgress() {
  if (std::exchange(progress_drawn_, false)) WriteToStandardError("\r\x1B[K");
}

}  // namespace weir
