// Shows a place in SQL text.
#pragma once

#include <string>
#include <string_view>

#include "core/error.h"

namespace weir {

// Two indented lines, with no final line break: the place's line, or the part of it that is near,
// and carets under the place. Control characters and invalid UTF-8 are not passed on.
std::string Excerpt(std::string_view text, Place place);

}  // namespace weir
