#include "core/types/inet.h"

#include <string>

#include "core/functions/families.h"

namespace weir {
namespace {

bool ContainsOrEquals(Inet a, Inet b) { return a.prefix_bits <= b.prefix_bits && Overlaps(a, b); }
bool Contains(Inet a, Inet b) { return a.prefix_bits < b.prefix_bits && Overlaps(a, b); }
bool WithinOrEquals(Inet a, Inet b) { return ContainsOrEquals(b, a); }
bool Within(Inet a, Inet b) { return Contains(b, a); }
bool SameFamily(Inet a, Inet b) { return a.is_v6 == b.is_v6; }

int32_t Family(Inet value) { return value.is_v6 ? 6 : 4; }
int32_t MaskLength(Inet value) { return value.prefix_bits; }

Text Host(Arena& arena, Inet value) {
  std::string text;
  AppendHost(value, text);
  return arena.Copy(text);
}

// Unlike the output of an inet, always has the prefix length.
Text FullText(Arena& arena, Inet value) {
  std::string text;
  AppendText(Cidr{value}, text);
  return arena.Copy(text);
}

RowResult<Inet> SetMaskLength(Inet value, int32_t bits) {
  if (bits < -1 || bits > AddressBits(value)) return RowState::kInvalidArgument;
  value.prefix_bits = bits == -1 ? AddressBits(value) : bits;
  return value;
}

RowResult<Cidr> SetNetworkMaskLength(Cidr network, int32_t bits) {
  const RowResult<Inet> value = SetMaskLength(network, bits);
  if (!value) return value.state();
  return Network(*value);
}

Inet HostMask(Inet value) {
  return *SetMaskLength(Broadcast({.prefix_bits = value.prefix_bits, .is_v6 = value.is_v6}), -1);
}

Inet NetMask(Inet value) {
  Inet mask = HostMask(value);
  for (int byte = 0; 8 * byte < AddressBits(mask); ++byte) mask.address[byte] ^= 0xFF;
  return mask;
}

Inet ToInet(Cidr network) { return network; }

}  // namespace

void AddInetFunctions(Registry& registry) {
  registry.BeginSection("Network addresses");
  registry.Add<Within>({"<<", "Whether the first network is strictly inside the second.",
                        "inet '10.1.2.3' << inet '10.0.0.0/8'", "t"});
  registry.Add<WithinOrEquals>({"<<=", "Whether the first network is inside the second or equal.",
                                "inet '10.0.0.0/8' <<= inet '10.0.0.0/8'", "t"});
  registry.Add<Contains>(
      {">>", "`<<` with its sides swapped.", "inet '10.0.0.0/8' >> inet '10.0.0.0/8'", "f"});
  registry.Add<ContainsOrEquals>(
      {">>=", "`<<=` with its sides swapped.", "inet 'fd00::/8' >>= inet 'fd12::1'", "t"});
  registry.Add<Overlaps>({"&&", "Whether either network contains or equals the other.",
                          "inet '10.1.0.0/16' && inet '10.2.0.0/16'", "f"});
  registry.Add<Host>({"host", "The address alone.", "host(inet '10.1.2.3/8')", "10.1.2.3"});
  registry.Add<Family>({"family", "4 or 6.", "family(inet '::1')", "6"});
  registry.Add<SameFamily>({"inet_same_family", "Whether both are IPv4, or both IPv6.",
                            "inet_same_family(inet '10.1.2.3', inet '::1')", "f"});
  registry.Add<MaskLength>({"masklen", "The prefix length.", "masklen(inet '10.1.2.3/8')", "8"});
  registry.Add<SetMaskLength>({"set_masklen", "Changes the prefix length; -1 means the longest.",
                               "set_masklen(inet '10.1.2.3', 24)", "10.1.2.3/24"});
  registry.Add<SetNetworkMaskLength>({"set_masklen"});
  registry.Add<Network>({"network", "The network.", "network(inet '10.1.2.3/16')", "10.1.0.0/16"});
  registry.Add<Broadcast>({"broadcast", "The network's last address.",
                           "broadcast(inet '10.1.2.3/16')", "10.1.255.255/16"});
  registry.Add<NetMask>(
      {"netmask", "The bits of the prefix.", "netmask(inet '10.1.2.3/16')", "255.255.0.0"});
  registry.Add<HostMask>(
      {"hostmask", "The bits after the prefix.", "hostmask(inet '10.1.2.3/16')", "0.0.255.255"});

  registry.AddCast<ToInet>(CastContext::kImplicit);
  registry.AddCast<Network>(CastContext::kAssignment);
  registry.AddCast<FullText>(CastContext::kAssignment);
}

}  // namespace weir
