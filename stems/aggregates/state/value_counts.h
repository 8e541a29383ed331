// How many rows have each value, by hashing. They are visited in no fixed order.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

#include "stems/aggregates/state/keys.h"

namespace weir {

// The rows that have one value. Of its spellings, such as 1.0 and 1.00, the least stands for all.
template <typename Key>
struct ValueTally {
  const Key& spelling;
  int64_t count;
};

template <typename Map>
size_t TableBytes(const Map& map) {
  return map.capacity() * (sizeof(typename Map::value_type) + 1);
}

template <typename Map>
void EraseAndShrink(Map& map, typename Map::iterator entry) {
  map.erase(entry);
  if (map.size() * 8 < map.capacity()) map.rehash(0);
}

// For values that have one spelling, and for floats as words, where only zero has two.
template <typename KeysType>
class ValueCounts {
 public:
  using Keys = KeysType;
  using Key = typename Keys::Key;

  // Gives the new count.
  int64_t Add(const Key& key, int64_t diff) {
    const auto [entry, is_new] = counts_.try_emplace(key, 0);
    if (is_new) key_bytes_ += OwnedBytes(entry->first);
    const int64_t count = entry->second += diff;
    if (count == 0) {
      key_bytes_ -= OwnedBytes(entry->first);
      EraseAndShrink(counts_, entry);
    }
    return count;
  }
  // Calls `changed` with the value's tallies before and after.
  template <typename Changed>
  void Add([[maybe_unused]] const Keys& keys, const Key& key, int64_t diff, Changed changed) {
    if constexpr (std::is_same_v<Keys, WordKeys>) {
      if (keys.is_float() && (key == kZero || key == kMinusZero)) {
        const ValueTally<Key> before = Zeros();
        Add(key, diff);
        changed(before, Zeros());
        return;
      }
    }
    const int64_t count = Add(key, diff);
    changed(ValueTally<Key>{key, count - diff}, ValueTally<Key>{key, count});
  }

  int64_t CountOf(const Key& key) const {
    const auto entry = counts_.find(key);
    return entry == counts_.end() ? 0 : entry->second;
  }
  template <typename Visitor>
  void ForEach(Visitor visit) const {
    for (const auto& [key, count] : counts_) visit(key, count);
  }
  size_t bytes() const { return TableBytes(counts_) + key_bytes_; }

 private:
  static constexpr int64_t kZero = 0;
  static constexpr int64_t kMinusZero = FlipNegative(std::bit_cast<int64_t>(-0.0));

  ValueTally<int64_t> Zeros() const {
    return {CountOf(kMinusZero) > 0 ? kMinusZero : kZero, CountOf(kMinusZero) + CountOf(kZero)};
  }

  absl::flat_hash_map<Key, int64_t> counts_;
  size_t key_bytes_ = 0;
};

// The same for values that may have several.
class SpellingCounts {
 public:
  using Keys = RowKeys;
  using Key = std::string;

  template <typename Changed>
  void Add(const Keys& keys, const Key& key, int64_t diff, Changed changed) {
    const auto [entry, is_new] = values_.try_emplace(keys.Identity(key));
    if (is_new) owned_bytes_ += OwnedBytes(entry->first);
    Counted& value = entry->second;
    const Key before = is_new ? key : value.spellings[0].key;
    value.count += diff;
    Add(value.spellings, key, diff);
    changed(ValueTally<Key>{before, value.count - diff},
            ValueTally<Key>{value.count == 0 ? key : value.spellings[0].key, value.count});
    if (value.count == 0) {
      owned_bytes_ -= OwnedBytes(entry->first);
      EraseAndShrink(values_, entry);
    }
  }

  template <typename Visitor>
  void ForEach(Visitor visit) const {
    for (const auto& [identity, value] : values_) {
      for (const Spelling& spelling : value.spellings) visit(spelling.key, spelling.count);
    }
  }
  size_t bytes() const { return TableBytes(values_) + owned_bytes_; }

 private:
  struct Spelling {
    Key key;
    int64_t count;
  };
  struct Counted {
    int64_t count = 0;
    std::vector<Spelling> spellings;  // Sorted.
  };

  void Add(std::vector<Spelling>& spellings, const Key& key, int64_t diff) {
    const auto at = std::ranges::lower_bound(spellings, key, {}, &Spelling::key);
    if (at == spellings.end() || at->key != key) {
      spellings.insert(at, {key, diff});
      owned_bytes_ += sizeof(Spelling) + key.size();
    } else if (at->count + diff != 0) {
      at->count += diff;
    } else {
      spellings.erase(at);
      owned_bytes_ -= sizeof(Spelling) + key.size();
    }
  }

  absl::flat_hash_map<std::string, Counted> values_;  // By identity.
  size_t owned_bytes_ = 0;
};

// Calls visit<Counts>(Counts::Keys) with the cheapest counts that can hold these keys.
template <typename Visitor>
auto WithCounts(const RowKeys& keys, bool holds_null, Visitor visit) {
  const TypeId type = keys.types()[0].id;
  if (!holds_null && keys.fields().size() == 1 && FitsWord(type)) {
    return visit.template operator()<ValueCounts<WordKeys>>(
        WordKeys(keys.fields()[0].column, type));
  }
  if (keys.exact()) return visit.template operator()<ValueCounts<RowKeys>>(keys);
  return visit.template operator()<SpellingCounts>(keys);
}

}  // namespace weir
