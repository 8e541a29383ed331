#include "core/bytes.h"

#include "core/error.h"

namespace weir {

void ByteReader::ThrowTruncated() {
  throw Error(sqlstate::kDataCorrupted, "saved state ends too soon");
}

}  // namespace weir
