// Shows a place in SQL text.
#pragma once

#include <string>
#include <string_view>

#include "core/error.h"

namespace weir {

// Two indented lines, with no final line break: the place's line, or the part of it that is near,
// and carets under the place. Control characters and invalid UTF-8 are not passed on, nor is
// anything from a credential on; the excerpt of a place there is empty.
std::string Excerpt(std::string_view text, Place place);

// Where a statement may start to hold a Kafka credential, or npos. All that follows is suspect,
// since a misplaced quote leaves no telling where the value ends.
size_t FindCredential(std::string_view statement);

}  // namespace weir
