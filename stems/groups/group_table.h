// Gives each distinct (intake, key) a small number, by which its owner finds the group's state in
// plain arrays. Keys are equal as GROUP BY has it, and the first spelling seen is the one kept.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/bytes.h"
#include "core/columns/vector.h"
#include "stems/groups/paged_array.h"
#include "stems/operator.h"

namespace weir {

using GroupId = uint32_t;
inline constexpr GroupId kNoGroup = std::numeric_limits<GroupId>::max();

// Numbers follow from the calls made, never from hashes: a new group takes the number that was
// erased last, or else limit(). An empty table allocates nothing.
class GroupTable {
 public:
  // Views `key_types`. There may be none, and then an intake is one group.
  explicit GroupTable(std::span<const Type> key_types);

  // Sets groups[i] for row rows[i], or for row i if `rows` is empty. The key is the first columns
  // of `columns`. `intakes` is by row, or holds one intake for all. The groups that are new are
  // appended to `added`, if it is given.
  void FindOrAdd(std::span<const Vector> columns, std::span<const IntakeId> intakes,
                 RowIndexes rows, std::span<GroupId> groups, std::vector<GroupId>* added = nullptr);
  // One key, as PackRow gives it. The first also tells whether the group is new.
  std::pair<GroupId, bool> FindOrAdd(IntakeId intake, std::string_view key);
  GroupId Find(IntakeId intake, std::string_view key) const;

  void Erase(GroupId group);

  size_t size() const { return entries_.size() - free_.size(); }
  // Every group's number is below this.
  GroupId limit() const { return static_cast<GroupId>(entries_.size()); }
  bool contains(GroupId group) const { return entries_[group].size != Entry::kErased; }
  IntakeId intake(GroupId group) const { return entries_[group].intake; }
  // As PackRow gives it. Valid until the table changes.
  std::string_view key(GroupId group) const {
    const Entry& entry = entries_[group];
    return entry.size == Entry::kLong ? LongKey(entry)
                                      : std::string_view(entry.bytes.data(), entry.size);
  }

  // Appends the key columns of the groups to `columns`, and gives their intakes. Both view only
  // `arena`.
  std::span<const IntakeId> Unpack(std::span<const GroupId> groups, Arena& arena,
                                   std::vector<Vector>& columns) const;

  // In the order of their numbers. `visit` may erase the group that it is given.
  template <typename Visitor>
  void ForEach(Visitor visit) const {
    for (GroupId group = 0; group < limit(); ++group) {
      if (contains(group)) visit(group);
    }
  }

  // Whether so many numbers are unused that Compact pays for itself.
  bool sparse() const { return size() == 0 ? limit() > 0 : free_.size() > 64 + (3 * size()); }
  // Renumbers the groups from 0, in the same order, and frees all spare memory. Returns the old
  // number of each, for KeepOnly and Accumulators::KeepOnly.
  std::vector<GroupId> Compact();

  // Of the whole table, in constant time; and about what one group takes.
  size_t bytes() const;
  size_t BytesOf(GroupId group) const;

  // Numbers survive, and so does the order in which they are reused.
  void Save(ByteWriter& out) const;
  void Load(ByteReader& in);

 private:
  // Unused bytes are zero, so that short keys are hashed and compared whole.
  struct Entry {
    static constexpr uint8_t kInline = 27;
    static constexpr uint8_t kLong = 254;  // `bytes` say where in long_keys_ the key is.
    static constexpr uint8_t kErased = 255;

    IntakeId intake = 0;
    uint8_t size = 0;
    std::array<char, kInline> bytes{};
  };
  struct Slot {
    uint32_t hash = 0;
    GroupId group = kNoGroup;
  };
  // A key that is being looked for. `long_key` is set if the entry is kLong.
  struct Probe {
    std::string_view key() const {
      return entry.size == Entry::kLong ? long_key
                                        : std::string_view(entry.bytes.data(), entry.size);
    }

    Entry entry;
    std::string_view long_key;
  };

  static Probe MakeProbe(IntakeId intake, std::string_view key);
  static void PackColumn(const Vector& column, RowIndexes rows, std::span<Probe> probes);
  void FindOrAddIntakes(std::span<const IntakeId> intakes, RowIndexes rows,
                        std::span<GroupId> groups, std::vector<GroupId>* added);
  void FindOrAddSome(std::span<const Vector> keys, std::span<const IntakeId> intakes,
                     RowIndexes rows, GroupId* groups, std::vector<GroupId>* added);
  uint32_t Hash(const Probe& probe) const;
  bool Matches(GroupId group, const Probe& probe) const;
  // The same, for keys that are long or not exact.
  uint32_t HashIdentity(const Probe& probe) const;
  bool MatchesIdentity(GroupId group, const Probe& probe) const;
  // The slot that holds the key, or the empty one where it belongs.
  size_t Locate(const Probe& probe, uint32_t hash) const;
  GroupId Add(const Probe& probe, uint32_t hash, size_t slot);
  Entry Keep(const Probe& probe);
  void Reserve(size_t groups);
  void Place(Slot slot);
  std::string_view LongKey(const Entry& entry) const;
  void DropErasedLongKeys();

  std::span<const Type> key_types_;
  bool exact_;               // Whether equal keys always have the same bytes.
  std::vector<Slot> slots_;  // Open addressing, with linear probing.
  PagedArray<Entry> entries_;
  std::vector<GroupId> free_;
  std::vector<char> long_keys_;
  size_t erased_long_bytes_ = 0;
};

// Sets `out` to what PackKey gives for the row that PackRow gave as `key`, and views it.
std::string_view KeyIdentity(std::span<const Type> types, std::string_view key, std::string& out);

// Renumbers an array by group, as Compact did the groups.
template <typename T>
void KeepOnly(std::span<const GroupId> kept, std::vector<T>& by_group) {
  std::vector<T> compact;
  compact.reserve(kept.size());
  for (const GroupId group : kept) compact.push_back(std::move(by_group[group]));
  by_group = std::move(compact);
}

}  // namespace weir
