#ifdef WEIR_MIMALLOC
#include <mimalloc.h>
#endif

#include <cstdlib>
#include <variant>

#include "server/command_line.h"
#include "server/run_command.h"

int main(int argc, char** argv) {
#ifdef WEIR_MIMALLOC
  // A large index is read at random, and misses the TLB far less on huge pages.
  mi_option_enable(mi_option_large_os_pages);
#endif
  const std::variant<weir::RunArguments, weir::ExitStatus> parsed =
      weir::ParseCommandLine(argc, argv);
  if (const auto* status = std::get_if<weir::ExitStatus>(&parsed)) return static_cast<int>(*status);

  weir::RunCommand command(std::get<weir::RunArguments>(parsed));
  const weir::ExitStatus status = command.Run();
  // Freeing a million queries one by one would only keep the user waiting.
  std::quick_exit(static_cast<int>(status));
}
