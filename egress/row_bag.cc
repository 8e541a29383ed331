#include "egress/row_bag.h"

#include <algorithm>
#include <cstring>
#include <functional>

#include "core/columns/order_key.h"
#include "core/columns/packed_row.h"

namespace weir {
namespace {

constexpr size_t kLengthOffset = sizeof(int64_t);
constexpr size_t kRowOffset = kLengthOffset + sizeof(uint32_t);
constexpr size_t kAllocationSlack = 8;  // What the allocator rounds up by, on average.

struct Place {
  uint64_t key;  // An order key, which spares most comparisons a visit to the row.
  std::string_view row;
};

// Puts packed rows in order. They lie all over memory, so it visits each as seldom as it can.
class Sorter {
 public:
  Sorter(std::span<const TypeId> types, std::span<const SortKey> order)
      : types_(types), keys_(order.begin(), order.end()) {
    for (uint32_t column = 0; column < types.size(); ++column) keys_.push_back({.column = column});
  }

  Place PlaceOf(std::string_view row) const {
    return {keys_.empty() ? 0 : OrderKey(ValueOf(row, 0), keys_[0]), row};
  }

  bool Precedes(const Place& a, const Place& b) const {
    if (a.key != b.key) return a.key < b.key;
    for (size_t key = 0; key < keys_.size(); ++key) {
      if (const int sign = Compare(ValueOf(a.row, key), ValueOf(b.row, key), keys_[key]))
        return sign < 0;
    }
    return a.row < b.row;  // Such as 1.0 and 1.00.
  }

  // Sorts by order keys. Rows that tie get new ones, from further on in the order, and so on.
  void Sort(std::span<Place> places) const {
    std::vector<Run> runs = {{places}};
    while (!runs.empty()) {
      const Run run = runs.back();
      runs.pop_back();
      std::ranges::sort(run.places, {}, &Place::key);
      for (std::span<Place> rest = run.places; !rest.empty();) {
        const auto differs = [&](const Place& place) { return place.key != rest.front().key; };
        Run ties = {{rest.begin(), std::ranges::find_if(rest, differs)}, run.key, run.skipped};
        rest = rest.subspan(ties.places.size());
        if (ties.places.size() > kFewRows && Rekey(ties)) {
          runs.push_back(ties);
        } else {
          std::ranges::sort(ties.places, std::bind_front(&Sorter::Precedes, this));
        }
      }
    }
  }

 private:
  static constexpr size_t kFewRows = 4;
  static constexpr size_t kMaxSkippedBytes = 64;

  // Rows that are equal up to the sort key `key`, and in the first `skipped` bytes of that.
  struct Run {
    std::span<Place> places;
    size_t key = 0;
    size_t skipped = 0;
  };

  Datum ValueOf(std::string_view row, size_t key) const {
    ByteReader packed(row);
    for (const TypeId type : types_.first(keys_[key].column)) UnpackValue(type, packed);
    return UnpackValue(types_[keys_[key].column], packed);
  }

  // Returns false if no order key can tell the rows apart.
  bool Rekey(Run& run) const {
    const Datum first = ValueOf(run.places.front().row, run.key);
    const auto equals_first = [&](const Place& place) {
      return Compare(ValueOf(place.row, run.key), first, keys_[run.key]) == 0;
    };
    if (std::ranges::all_of(run.places, equals_first)) {
      if (++run.key == keys_.size()) return false;
      run.skipped = 0;
    } else {
      run.skipped += sizeof(Place::key);
      if (first.type() != TypeId::kText || run.skipped > kMaxSkippedBytes) return false;
    }
    for (Place& place : run.places) {
      Datum value = ValueOf(place.row, run.key);
      if (!value.is_null())
        value = {value.type(), value.bytes().substr(std::min(run.skipped, value.bytes().size()))};
      place.key = OrderKey(value, keys_[run.key]);
    }
    return true;
  }

  std::span<const TypeId> types_;
  std::vector<SortKey> keys_;
};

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

int64_t RowBag::Entry::CopiesOf(std::string_view packed) {
  int64_t copies = 0;
  std::memcpy(&copies, packed.data() - kRowOffset, sizeof copies);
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
    Unpack(entry.packed(), values);
    for (int64_t copy = 0; copy < entry.copies(); ++copy) visit(values);
  }
}

void RowBag::ForEachInOrder(size_t limit, Visit visit) const {
  if (limit == 0) return;
  const Sorter sorter(types_, order_);
  std::vector<Place> places;
  places.reserve(std::min(2 * limit, entries_.size()));
  for (const Entry& entry : entries_) {
    if (places.size() == 2 * limit) {
      std::ranges::nth_element(places, places.begin() + static_cast<ptrdiff_t>(limit),
                               std::bind_front(&Sorter::Precedes, &sorter));
      places.resize(limit);
    }
    places.push_back(sorter.PlaceOf(entry.packed()));
  }
  sorter.Sort(places);

  std::vector<Datum> values;
  for (const Place& place : places) {
    Unpack(place.row, values);
    for (int64_t copies = Entry::CopiesOf(place.row); copies > 0; --copies) {
      visit(values);
      if (--limit == 0) return;
    }
  }
}

void RowBag::Unpack(std::string_view packed, std::vector<Datum>& values) const {
  ByteReader reader(packed);
  values.clear();
  for (const TypeId type : types_) values.push_back(UnpackValue(type, reader));
}

}  // namespace weir
