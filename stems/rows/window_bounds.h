// Rows with window_start and window_end after their own columns.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "stems/change_buffer.h"
#include "stems/specs.h"

namespace weir {

inline std::vector<Type> WithWindowBounds(const OperatorInput& input, uint32_t time) {
  std::vector<Type> output = input.types;
  output.insert(output.end(), 2, input.types[time].WithoutModifier());
  return output;
}

// `output` is what WithWindowBounds gave.
inline void AddWithWindow(MemberId member, std::string_view row, Window::Span window,
                          std::span<const Type> output, ChangeBuffer& out) {
  out.Begin(member, 1);
  out.AddPacked(row, output.size() - 2);
  for (const int64_t& bound : {window.start, window.end}) {
    out.Add(Datum(output.back().id, Datum::Of(bound).bytes()));
  }
}

}  // namespace weir
