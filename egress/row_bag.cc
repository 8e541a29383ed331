#include "egress/row_bag.h"

#include <algorithm>
#include <cstring>
#include <limits>

#include "core/columns/packed_row.h"

namespace weir {
namespace {

constexpr size_t kLengthOffset = sizeof(int64_t);
constexpr size_t kRowOffset = kLengthOffset + sizeof(uint32_t);
constexpr size_t kAllocationSlack = 8;  // What the allocator rounds up by, on average.

// A number that never falls as the value rises.
uint64_t AbbreviateValue(Datum value) {
  const auto of_signed = [](int64_t number) {
    return static_cast<uint64_t>(number) ^ (1ULL << 63);
  };
  switch (value.type()) {
    case TypeId::kInt32:
      return of_signed(value.As<int32_t>());
    case TypeId::kInt64:
    case TypeId::kTimestamp:
    case TypeId::kTimestampTz:
      return of_signed(value.As<int64_t>());
    case TypeId::kText: {
      uint64_t start = 0;
      for (size_t i = 0; i < sizeof start; ++i)
        start =
            start << 8 | (i < value.bytes().size() ? static_cast<uint8_t>(value.bytes()[i]) : 0);
      return start;
    }
    default:
      return 0;
  }
}

// Settles most comparisons of a sort without a visit to the rows, which lie all over memory.
uint64_t Abbreviate(Datum value, const SortKey& key) {
  if (value.is_null()) return key.nulls_first ? 0 : std::numeric_limits<uint64_t>::max();
  return key.descending ? ~AbbreviateValue(value) : AbbreviateValue(value);
}

}  // namespace

RowBag::Entry::Entry(std::string_view packed)
    : bytes_(std::make_unique<char[]>(kRowOffset + packed.size())) {
  const auto length = static_cast<uint32_t>(packed.size());
  std::memcpy(&bytes_[kLengthOffset], &length, sizeof length);
  std::ranges::copy(packed, bytes_.get() + kRowOffset);
}

std::string_view RowBag::Entry::packed() const {
  uint32_t length = 0;
  std::memcpy(&length, &bytes_[kLengthOffset], sizeof length);
  return {bytes_.get() + kRowOffset, length};
}

int64_t RowBag::Entry::copies() const {
  int64_t copies = 0;
  std::memcpy(&copies, bytes_.get(), sizeof copies);
  return copies;
}

void RowBag::Entry::set_copies(int64_t copies) const {
  std::memcpy(bytes_.get(), &copies, sizeof copies);
}

void RowBag::Change(std::string_view packed, int diff) {
  const size_t allocation = kRowOffset + packed.size() + kAllocationSlack;
  const auto entry = entries_.lazy_emplace(packed, [&](const auto& make) {
    make(packed);
    entry_bytes_ += allocation;
  });
  entry->set_copies(entry->copies() + diff);
  size_ += diff;
  if (entry->copies() != 0) return;
  entries_.erase(entry);
  entry_bytes_ -= allocation;
}

size_t RowBag::bytes() const { return entry_bytes_ + entries_.capacity() * (sizeof(Entry) + 1); }

void RowBag::ForEach(Visit visit) const {
  std::vector<Datum> values;
  for (const Entry& entry : entries_) {
    Unpack(entry, values);
    for (int64_t copy = 0; copy < entry.copies(); ++copy) visit(values);
  }
}

void RowBag::ForEachInOrder(size_t limit, Visit visit) const {
  std::vector<Datum> values;
  for (const Entry* entry : FirstEntries(limit)) {
    Unpack(*entry, values);
    for (int64_t copy = 0; copy < entry->copies() && limit > 0; ++copy, --limit) visit(values);
  }
}

void RowBag::Unpack(const Entry& entry, std::vector<Datum>& values) const {
  ByteReader packed(entry.packed());
  values.clear();
  for (const TypeId type : types_) values.push_back(UnpackValue(type, packed));
}

std::vector<const RowBag::Entry*> RowBag::FirstEntries(size_t limit) const {
  if (limit == 0) return {};
  std::vector<SortKey> keys(order_.begin(), order_.end());
  for (uint32_t column = 0; column < types_.size(); ++column) keys.push_back({.column = column});

  struct Place {
    uint64_t abbreviation;
    const Entry* entry;
  };
  std::vector<Datum> left;
  std::vector<Datum> right;
  const auto comes_first = [&](const Place& a, const Place& b) {
    if (a.abbreviation != b.abbreviation) return a.abbreviation < b.abbreviation;
    Unpack(*a.entry, left);
    Unpack(*b.entry, right);
    for (const SortKey& key : keys) {
      if (const int sign = Compare(left[key.column], right[key.column], key)) return sign < 0;
    }
    return a.entry->packed() < b.entry->packed();  // Such as 1.0 and 1.00.
  };

  std::vector<Place> places;
  places.reserve(std::min(2 * limit, entries_.size()));
  for (const Entry& entry : entries_) {
    if (places.size() == 2 * limit) {
      std::ranges::nth_element(places, places.begin() + static_cast<ptrdiff_t>(limit), comes_first);
      places.resize(limit);
    }
    Unpack(entry, left);
    places.push_back({keys.empty() ? 0 : Abbreviate(left[keys[0].column], keys[0]), &entry});
  }
  std::ranges::sort(places, comes_first);
  std::vector<const Entry*> first(std::min(limit, places.size()));
  for (size_t i = 0; i < first.size(); ++i) first[i] = places[i].entry;
  return first;
}

}  // namespace weir
