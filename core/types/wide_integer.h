// Integers of any size, for exact working. A heavy header, which no other header includes.
#pragma once

#include <boost/multiprecision/cpp_int.hpp>

#include "core/types/numeric.h"

namespace weir::wide {

using Integer = boost::multiprecision::number<boost::multiprecision::cpp_int_backend<>,
                                              boost::multiprecision::et_off>;

Integer PowerOfTen(int exponent);
// Half away from zero.
Integer DivideRounding(const Integer& dividend, const Integer& divisor);
// digits / 10^scale, narrowed to 38 digits as numeric.h says.
RowResult<Numeric> Narrow(const Integer& digits, int scale);

}  // namespace weir::wide
