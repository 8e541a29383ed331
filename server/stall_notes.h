// Tells the user which partition a watermark waits for, since results are silent meanwhile.
#pragma once

#include <string>
#include <thread>

#include "engine/engine.h"
#include "server/terminal.h"

namespace weir {

// Whether it has held for long enough to be worth a mention.
bool IsStalled(const Holder& holder);
std::string DescribeStall(const Holder& holder);

// For as long as it lives, it notes each partition that stalls behind the others, once.
class StallNotes {
 public:
  StallNotes(const Engine& engine, Terminal& terminal);

 private:
  std::jthread thread_;
};

}  // namespace weir
