#ifdef WEIR_MIMALLOC
#include <mimalloc.h>
#endif

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <variant>

#include "server/command_line.h"
#include "server/run_command.h"

namespace {

void SetUpAllocator() {
#ifdef WEIR_MIMALLOC
  // A large index is read at random, and misses the TLB far less on huge pages.
  mi_option_enable(mi_option_large_os_pages);
  // When the system refuses it memory, mimalloc does not throw. It would abort without a word.
  const auto on_error = [](int error, void* /*context*/) {
    if (error != ENOMEM) return;
    static_cast<void>(std::fputs("error 53200: out of memory\n", stderr));
    std::_Exit(static_cast<int>(weir::ExitStatus::kFailed));
  };
  mi_register_error(on_error, nullptr);
#endif
}

}  // namespace

int main(int argc, char** argv) {
  SetUpAllocator();
  const std::variant<weir::RunArguments, weir::ExitStatus> parsed =
      weir::ParseCommandLine(argc, argv);
  if (const auto* status = std::get_if<weir::ExitStatus>(&parsed)) return static_cast<int>(*status);

  weir::RunCommand command(std::get<weir::RunArguments>(parsed));
  const weir::ExitStatus status = command.Run();
  // Freeing a million queries one by one would only keep the user waiting.
  std::quick_exit(static_cast<int>(status));
}
