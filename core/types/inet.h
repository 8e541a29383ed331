// IPv4 and IPv6 addresses with a prefix length. A Cidr has no bit set after its prefix.
#pragma once

#include <string>

#include "core/row_result.h"
#include "core/types/scalars.h"

namespace weir {

constexpr int AddressBits(Inet value) { return value.is_v6 ? 128 : 32; }

RowResult<Inet> ParseInet(Text text);
RowResult<Cidr> ParseCidr(Text text);

// An Inet omits a prefix length that covers the whole address.
void AppendText(Inet value, std::string& out);
void AppendText(Cidr value, std::string& out);
// The address alone.
void AppendHost(Inet value, std::string& out);

// By family, then by the bits that both prefixes cover, then prefix length, then address.
int Compare(Inet a, Inet b);

// The first and the last address of the value's network, with its prefix length.
Cidr Network(Inet value);
Inet Broadcast(Inet value);
// Whether one network contains the other or equals it.
bool Overlaps(Inet a, Inet b);

}  // namespace weir
