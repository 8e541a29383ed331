// One copy of each distinct thing, under a small number, for as long as anybody uses it.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/strings/string_view.h>

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace weir {

// Things never move, and the numbers of released ones are reused.
template <typename T>
class InternTable {
 public:
  // Adds a use of the thing that `key` identifies, calling `make` if it is the first.
  template <typename Make>
  uint32_t Acquire(std::string_view key, Make make) {
    std::optional<uint32_t> id = Find(key);
    if (!id) {
      if (free_ids_.empty()) {
        free_ids_.push_back(entries_.size());
        entries_.emplace_back();
      }
      id = free_ids_.back();
      entries_[*id].reset(new Entry{std::string(key), 0, make()});
      free_ids_.pop_back();
      ids_.emplace(entries_[*id]->key, *id);
    }
    ++entries_[*id]->uses;
    return *id;
  }

  void Retain(uint32_t id) { ++entries_[id]->uses; }
  // Returns whether that was the last use.
  bool Release(uint32_t id) {
    if (--entries_[id]->uses > 0) return false;
    ids_.erase(entries_[id]->key);
    entries_[id].reset();
    free_ids_.push_back(id);
    return true;
  }

  std::optional<uint32_t> Find(std::string_view key) const {
    const auto found = ids_.find(absl::string_view(key.data(), key.size()));
    return found == ids_.end() ? std::nullopt : std::optional(found->second);
  }

  template <typename Visit>
  void ForEach(Visit visit) const {
    for (const auto& entry : entries_) {
      if (entry) visit(entry->thing);
    }
  }

  T& operator[](uint32_t id) { return entries_[id]->thing; }
  const T& operator[](uint32_t id) const { return entries_[id]->thing; }

  bool contains(uint32_t id) const { return id < entries_.size() && entries_[id]; }
  uint32_t uses(uint32_t id) const { return entries_[id]->uses; }
  size_t size() const { return ids_.size(); }
  // Above every number in use.
  uint32_t id_limit() const { return entries_.size(); }

 private:
  struct Entry {
    std::string key;
    uint32_t uses;
    [[no_unique_address]] T thing;
  };

  std::vector<std::unique_ptr<Entry>> entries_;
  std::vector<uint32_t> free_ids_;
  // A short key lies in the table itself, which saves Find a cache miss.
  absl::flat_hash_map<std::string, uint32_t> ids_;
};

}  // namespace weir
