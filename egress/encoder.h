// Encodes results for a printer, on one worker. A row that many queries share is encoded once.
#pragma once

#include <absl/container/node_hash_map.h>
#include <absl/functional/function_ref.h>

#include <cstdint>
#include <string>
#include <vector>

#include "core/columns/results.h"
#include "egress/printer.h"

namespace weir {

class Encoder {
 public:
  explicit Encoder(const Printer& printer) : printer_(printer) {}

  // Appends each result. Whenever `out` has grown to a few megabytes, calls `flush`, which must
  // empty it.
  void Encode(const ResultBatch& batch, std::string& out, absl::FunctionRef<void()> flush);

 private:
  // Where in the output a part's last row is.
  struct PartState {
    static constexpr uint32_t kNoRow = ~0U;

    const Printer::Layout* layout = nullptr;  // Null if its rows are held, and make no lines.
    uint32_t row = kNoRow;
    size_t begin = 0;
    size_t size = 0;
  };

  void EncodeLines(const ResultBatch& batch, std::string& out, absl::FunctionRef<void()> flush);
  const Printer::Layout& LayoutOf(std::span<const std::string> column_names);

  const Printer& printer_;
  absl::node_hash_map<std::string, Printer::Layout> layouts_;  // By their names, joined.
  std::string joined_names_;
  std::vector<PartState> parts_;
  std::string lines_;
};

}  // namespace weir
