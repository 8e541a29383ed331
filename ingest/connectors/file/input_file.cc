#include "ingest/connectors/file/input_file.h"

#include <fcntl.h>
#include <glob.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cerrno>
#include <memory>
#include <system_error>

#include "core/error.h"

namespace weir {
namespace {

// Lets a writer run a few chunks ahead.
constexpr int kPipeBytes = 1 << 20;

Error SystemError() { return {sqlstate::kIo, std::generic_category().message(errno)}; }

// Without O_NONBLOCK, opening a named pipe would wait for its writer.
int Open(const std::string& path) {
  return path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                     : open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK);
}

}  // namespace

std::optional<InputFile::Facts> InputFile::Examine(const std::string& path) {
  struct stat status{};
  if ((path == "-" ? fstat(STDIN_FILENO, &status) : stat(path.c_str(), &status)) != 0) {
    return std::nullopt;
  }
  return Facts{.identity = {status.st_dev, status.st_ino},
               .size = static_cast<uint64_t>(status.st_size),
               .is_regular = S_ISREG(status.st_mode),
               .is_directory = S_ISDIR(status.st_mode)};
}

std::vector<InputFile::Found> InputFile::Find(const std::string& pattern) {
  if (const auto facts = Examine(pattern)) return {{pattern, *facts}};
  glob_t matches{};
  const std::unique_ptr<glob_t, decltype(&globfree)> owner(&matches, globfree);
  std::vector<Found> files;
  if (glob(pattern.c_str(), GLOB_BRACE, nullptr, &matches) != 0) return files;
  for (const char* path : std::span(matches.gl_pathv, matches.gl_pathc)) {
    const auto facts = Examine(path);
    if (facts && !facts->is_directory) files.push_back({path, *facts});
  }
  return files;
}

InputFile::InputFile(const std::string& path, bool follow)
    : descriptor_(Open(path)), follow_(follow) {
  if (descriptor_ < 0) throw SystemError();
  struct stat status{};
  is_regular_ = fstat(descriptor_, &status) == 0 && S_ISREG(status.st_mode);
  // Reading by position leaves standard input where it was, so that it can be read twice.
  if (is_regular_) position_ = lseek(descriptor_, 0, SEEK_CUR);
  if (S_ISFIFO(status.st_mode)) fcntl(descriptor_, F_SETPIPE_SZ, kPipeBytes);
}

InputFile::~InputFile() { close(descriptor_); }

size_t InputFile::Read(std::span<char> out, std::chrono::milliseconds timeout) {
  if (ended_) return 0;
  pollfd request = {.fd = descriptor_, .events = POLLIN};
  if (!is_regular_ && poll(&request, 1, static_cast<int>(timeout.count())) <= 0) return 0;
  const ssize_t size =
      is_regular_ ? pread(descriptor_, out.data(), out.size(), static_cast<off_t>(position_))
                  : read(descriptor_, out.data(), out.size());
  if (size < 0 && (errno == EINTR || errno == EAGAIN)) return 0;
  if (size < 0) throw SystemError();
  ended_ = size == 0 && !(follow_ && is_regular_);
  position_ += size;
  return size;
}

}  // namespace weir
