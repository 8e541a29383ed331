#include "core/types/inet.h"

#include <arpa/inet.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <optional>

#include "core/types/ascii.h"
#include "core/types/number.h"

namespace weir {
namespace {

// An address as it was written: IPv4 may leave out its last octets.
struct Spelling {
  Inet value;
  int octets = 0;
  bool has_prefix = false;
};

bool ReadV4(Text text, Spelling& spelling) {
  for (size_t at = 0; at < text.size(); ++at) {
    const size_t start = at;
    int octet = 0;
    for (; at < text.size() && IsDigit(text[at]) && octet <= 255; ++at) {
      octet = (octet * 10) + (text[at] - '0');
    }
    if (at == start || octet > 255 || spelling.octets == 4) return false;
    if (at < text.size() && text[at] != '.') return false;
    spelling.value.address[spelling.octets++] = octet;
  }
  return spelling.octets > 0;
}

bool ReadV6(Text text, Spelling& spelling) {
  std::array<char, INET6_ADDRSTRLEN> terminated{};
  if (text.size() >= terminated.size()) return false;
  text.copy(terminated.data(), text.size());
  spelling = {.value = {.is_v6 = true}, .octets = 16};
  return inet_pton(AF_INET6, terminated.data(), spelling.value.address.data()) == 1;
}

std::optional<Spelling> Read(Text text) {
  const size_t slash = text.find('/');
  const Text host = text.substr(0, slash);
  Spelling spelling;
  if (!ReadV4(host, spelling) && !ReadV6(host, spelling)) return std::nullopt;
  spelling.value.prefix_bits = AddressBits(spelling.value);
  if (slash == Text::npos) return spelling;

  const Text prefix = text.substr(slash + 1);
  uint8_t bits = 0;
  const auto [end, error] = std::from_chars(prefix.begin(), prefix.end(), bits);
  if (error != std::errc() || end != prefix.end() || bits > AddressBits(spelling.value)) {
    return std::nullopt;
  }
  if (spelling.value.is_v6 && prefix.size() > 1 && prefix[0] == '0') return std::nullopt;
  spelling.value.prefix_bits = bits;
  spelling.has_prefix = true;
  return spelling;
}

// The prefix length of an IPv4 network that gives none: that of its class, or all its octets.
int ClassfulPrefix(uint8_t first, int octets) {
  if (first == 224 && octets == 1) return 4;
  int class_octets = 1;
  if (first >= 128 && first < 224) class_octets = first < 192 ? 2 : 3;
  if (first >= 240) class_octets = 4;
  return 8 * std::max(class_octets, octets);
}

// The bits of one byte of an address that a prefix covers.
uint8_t PrefixMask(int prefix_bits, int byte) {
  return 0xFF00 >> std::clamp(prefix_bits - (8 * byte), 0, 8);
}

int CompareSharedPrefix(Inet a, Inet b) {
  const int bits = std::min(a.prefix_bits, b.prefix_bits);
  for (int byte = 0; 8 * byte < bits; ++byte) {
    const uint8_t mask = PrefixMask(bits, byte);
    if (const int order = (a.address[byte] & mask) - (b.address[byte] & mask)) return order;
  }
  return 0;
}

}  // namespace

RowResult<Inet> ParseInet(Text text) {
  const std::optional<Spelling> spelling = Read(text);
  if (!spelling || spelling->value.prefix_bits / 8 > spelling->octets)
    return RowState::kInvalidText;
  return spelling->value;
}

RowResult<Cidr> ParseCidr(Text text) {
  const std::optional<Spelling> spelling = Read(text);
  if (!spelling || text.substr(0, text.find('/')).ends_with('.')) return RowState::kInvalidText;
  Inet value = spelling->value;
  if (!spelling->has_prefix && !value.is_v6) {
    value.prefix_bits = ClassfulPrefix(value.address[0], spelling->octets);
  }
  if (Network(value).address != value.address) return RowState::kInvalidText;
  return Cidr{value};
}

void AppendHost(Inet value, std::string& out) {
  if (value.is_v6) {
    std::array<char, INET6_ADDRSTRLEN> text;
    out += inet_ntop(AF_INET6, value.address.data(), text.data(), text.size());
    return;
  }
  for (int i = 0; i < 4; ++i) {
    if (i > 0) out += '.';
    AppendText(int32_t{value.address[i]}, out);
  }
}

void AppendText(Inet value, std::string& out) {
  if (value.prefix_bits == AddressBits(value)) {
    AppendHost(value, out);
  } else {
    AppendText(Cidr{value}, out);
  }
}

void AppendText(Cidr value, std::string& out) {
  AppendHost(value, out);
  out += '/';
  AppendText(int32_t{value.prefix_bits}, out);
}

int Compare(Inet a, Inet b) {
  if (a.is_v6 != b.is_v6) return Compare(a.is_v6, b.is_v6);
  if (const int order = CompareSharedPrefix(a, b)) return order;
  if (a.prefix_bits != b.prefix_bits) return Compare(a.prefix_bits, b.prefix_bits);
  return std::memcmp(a.address.data(), b.address.data(), a.address.size());
}

Cidr Network(Inet value) {
  for (int byte = 0; 8 * byte < AddressBits(value); ++byte) {
    value.address[byte] &= PrefixMask(value.prefix_bits, byte);
  }
  return {value};
}

Inet Broadcast(Inet value) {
  for (int byte = 0; 8 * byte < AddressBits(value); ++byte) {
    value.address[byte] |= ~PrefixMask(value.prefix_bits, byte);
  }
  return value;
}

bool Overlaps(Inet a, Inet b) { return a.is_v6 == b.is_v6 && CompareSharedPrefix(a, b) == 0; }

}  // namespace weir
