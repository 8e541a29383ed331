// Compare and AppendText for the C++ type of every SQL type, for templates that take any of them.
#pragma once

// IWYU pragma: begin_exports
#include "core/types/array_text.h"
#include "core/types/datetime.h"
#include "core/types/inet.h"
#include "core/types/interval.h"
#include "core/types/jsonb.h"
#include "core/types/number.h"
#include "core/types/numeric.h"
#include "core/types/text.h"
#include "core/types/uuid.h"
// IWYU pragma: end_exports
