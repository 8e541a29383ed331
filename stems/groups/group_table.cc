#include "stems/groups/group_table.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <algorithm>
#include <bit>
#include <cstring>
#include <memory>
#include <numeric>
#include <tuple>

#include "core/columns/packed_row.h"

namespace weir {
namespace {

// The keys of one shard have bits of their unseeded hash in common.
constexpr uint64_t kSeed = 0x9E3779B97F4A7C15;
// Rows whose cache misses overlap.
constexpr size_t kRowsAtOnce = 64;
// A table with fewer slots stays in the cache.
constexpr size_t kPrefetchSlots = 4096;

// No two intakes have the same hash.
uint32_t Scramble(IntakeId intake) {
  const uint32_t product = intake * 0x9E3779B1;
  return product ^ (product >> 16);
}

// Inlining the hash leaves only its case for this size.
template <typename T>
[[gnu::flatten]] uint32_t HashWhole(const T& value) {
  return XXH3_64bits_withSeed(&value, sizeof value, kSeed);
}

struct Extent {
  size_t offset;
  size_t size;
};

}  // namespace

std::string_view KeyIdentity(std::span<const Type> types, std::string_view key, std::string& out) {
  out.clear();
  ByteReader reader(key);
  for (const Type type : types) {
    alignas(std::max_align_t) std::array<char, sizeof(Numeric)> value;
    RowState state = RowState::kNull;
    Vector column(type, 1, value.data(), &state);
    UnpackRow(reader, {&column, 1}, 0);
    PackKey({&column, 1}, 0, out);
  }
  return out;
}

GroupTable::GroupTable(std::span<const Type> key_types)
    : key_types_(key_types),
      exact_(std::ranges::all_of(key_types, [](Type type) { return KeyIsExact(type.id); })) {}

GroupTable::Probe GroupTable::MakeProbe(IntakeId intake, std::string_view key) {
  if (key.size() > Entry::kInline) return {{intake, Entry::kLong}, key};
  Probe probe{{intake, static_cast<uint8_t>(key.size())}};
  key.copy(probe.entry.bytes.data(), key.size());
  return probe;
}

// Does what PackRow does, a column at a time, for the keys that stay short.
void GroupTable::PackColumn(const Vector& column, RowIndexes rows, std::span<Probe> probes) {
  VisitType(column.type().id, [&, column]<typename T>(T) {
    constexpr size_t kHeader = 1 + (VariableLength<T> ? sizeof(uint32_t) : 0);
    for (size_t i = 0; i < rows.size(); ++i) {
      Entry& entry = probes[i].entry;
      const RowState state = column.state(rows[i]);
      const bool has_value = state == RowState::kValue;
      const std::string_view bytes = has_value ? Datum::Of(column.Get<T>(rows[i])).bytes() : "";
      const size_t end = entry.size + (has_value ? kHeader + bytes.size() : 1);
      if (end > Entry::kInline) {
        entry.size = Entry::kLong;
        continue;
      }
      char* out = entry.bytes.data() + entry.size;
      entry.size = static_cast<uint8_t>(end);
      *out = static_cast<char>(state);
      if (!has_value) continue;
      if constexpr (VariableLength<T>) {
        const auto length = static_cast<uint32_t>(bytes.size());
        std::memcpy(out + 1, &length, sizeof length);
        bytes.copy(out + kHeader, length);
      } else {
        std::memcpy(out + kHeader, bytes.data(), WidthOf(kTypeIdOf<T>));
      }
    }
  });
}

[[gnu::always_inline]] inline uint32_t GroupTable::Hash(const Probe& probe) const {
  if (key_types_.empty()) return Scramble(probe.entry.intake);
  if (!exact_ || probe.entry.size == Entry::kLong) return HashIdentity(probe);
  return HashWhole(probe.entry);
}

uint32_t GroupTable::HashIdentity(const Probe& probe) const {
  thread_local std::string identity;
  const std::string_view key =
      exact_ ? probe.key() : KeyIdentity(key_types_, probe.key(), identity);
  return XXH3_64bits_withSeed(key.data(), key.size(), kSeed * (uint64_t{probe.entry.intake} + 1));
}

[[gnu::always_inline]] inline bool GroupTable::Matches(GroupId group, const Probe& probe) const {
  const Entry& entry = probe.entry;
  return (std::memcmp(&entries_[group], &entry, sizeof entry) == 0 && entry.size != Entry::kLong) ||
         MatchesIdentity(group, probe);
}

bool GroupTable::MatchesIdentity(GroupId group, const Probe& probe) const {
  if (intake(group) != probe.entry.intake) return false;
  if (key(group) == probe.key()) return true;
  thread_local std::array<std::string, 2> identities;
  return !exact_ && KeyIdentity(key_types_, key(group), identities[0]) ==
                        KeyIdentity(key_types_, probe.key(), identities[1]);
}

[[gnu::always_inline]] inline size_t GroupTable::Locate(const Probe& probe, uint32_t hash) const {
  const size_t mask = slots_.size() - 1;
  for (size_t at = hash & mask;; at = (at + 1) & mask) {
    const Slot slot = slots_[at];
    if (slot.group == kNoGroup || (slot.hash == hash && Matches(slot.group, probe))) return at;
  }
}

void GroupTable::FindOrAdd(std::span<const Vector> columns, std::span<const IntakeId> intakes,
                           RowIndexes rows, std::span<GroupId> groups,
                           std::vector<GroupId>* added) {
  if (key_types_.empty()) {
    FindOrAddIntakes(intakes, rows, groups, added);
    return;
  }
  std::array<uint32_t, kRowsAtOnce> counted;
  for (size_t begin = 0; begin < groups.size(); begin += kRowsAtOnce) {
    const size_t count = std::min(kRowsAtOnce, groups.size() - begin);
    if (rows.empty()) std::iota(counted.begin(), counted.end(), static_cast<uint32_t>(begin));
    FindOrAddSome(columns.first(key_types_.size()), intakes,
                  rows.empty() ? RowIndexes(counted).first(count) : rows.subspan(begin, count),
                  &groups[begin], added);
  }
}

// With no key, a slot tells its group without a look at the entry.
void GroupTable::FindOrAddIntakes(std::span<const IntakeId> intakes, RowIndexes rows,
                                  std::span<GroupId> groups, std::vector<GroupId>* added) {
  const auto intake_of = [&](size_t i) {
    return intakes[intakes.size() == 1 ? 0 : (rows.empty() ? i : rows[i])];
  };
  Reserve(size() + 1);
  for (size_t i = 0; i < groups.size() && size() > kRowsAtOnce; ++i) {
    __builtin_prefetch(&slots_[Scramble(intake_of(i)) & (slots_.size() - 1)]);
  }
  for (size_t i = 0; i < groups.size(); ++i) {
    const uint32_t hash = Scramble(intake_of(i));
    const size_t mask = slots_.size() - 1;
    size_t at = hash & mask;
    while (slots_[at].hash != hash && slots_[at].group != kNoGroup) at = (at + 1) & mask;
    groups[i] = slots_[at].group;
    if (groups[i] != kNoGroup) continue;
    groups[i] = Add({{intake_of(i)}}, hash, at);
    if (added != nullptr) added->push_back(groups[i]);
  }
}

void GroupTable::FindOrAddSome(std::span<const Vector> keys, std::span<const IntakeId> intakes,
                               RowIndexes rows, GroupId* groups, std::vector<GroupId>* added) {
  thread_local std::array<Probe, kRowsAtOnce> scratch;
  thread_local std::array<std::string, kRowsAtOnce> long_keys;
  const std::span<Probe> probes = std::span(scratch).first(rows.size());
  for (size_t i = 0; i < rows.size(); ++i) {
    probes[i].entry = {intakes[intakes.size() == 1 ? 0 : rows[i]]};
  }
  for (const Vector& column : keys) PackColumn(column, rows, probes);

  Reserve(size() + 1);
  const size_t mask = slots_.size() - 1;
  std::array<uint32_t, kRowsAtOnce> hashes;
  for (size_t i = 0; i < rows.size(); ++i) {
    if (probes[i].entry.size == Entry::kLong) {
      long_keys[i].clear();
      PackRow(keys, rows[i], long_keys[i]);
      probes[i].long_key = long_keys[i];
    }
    hashes[i] = Hash(probes[i]);
    __builtin_prefetch(&slots_[hashes[i] & mask]);
  }
  for (size_t i = 0; i < rows.size() && mask >= kPrefetchSlots; ++i) {
    size_t at = hashes[i] & mask;
    while (slots_[at].group != kNoGroup && slots_[at].hash != hashes[i]) at = (at + 1) & mask;
    if (slots_[at].group != kNoGroup) __builtin_prefetch(&entries_[slots_[at].group]);
  }
  for (size_t i = 0; i < rows.size(); ++i) {
    const size_t at = Locate(probes[i], hashes[i]);
    groups[i] = slots_[at].group;
    if (groups[i] != kNoGroup) continue;
    groups[i] = Add(probes[i], hashes[i], at);
    if (added != nullptr) added->push_back(groups[i]);
  }
}

std::pair<GroupId, bool> GroupTable::FindOrAdd(IntakeId intake, std::string_view key) {
  Reserve(size() + 1);
  const Probe probe = MakeProbe(intake, key);
  const uint32_t hash = Hash(probe);
  const size_t at = Locate(probe, hash);
  if (slots_[at].group != kNoGroup) return {slots_[at].group, false};
  return {Add(probe, hash, at), true};
}

GroupId GroupTable::Find(IntakeId intake, std::string_view key) const {
  if (slots_.empty()) return kNoGroup;
  const Probe probe = MakeProbe(intake, key);
  return slots_[Locate(probe, Hash(probe))].group;
}

GroupId GroupTable::Add(const Probe& probe, uint32_t hash, size_t slot) {
  GroupId group = limit();
  if (free_.empty()) {
    entries_.Resize(group + 1);
  } else {
    group = free_.back();
    free_.pop_back();
  }
  entries_[group] = Keep(probe);
  slots_[slot] = {hash, group};
  Reserve(size() + 1);
  return group;
}

GroupTable::Entry GroupTable::Keep(const Probe& probe) {
  if (probe.entry.size != Entry::kLong) return probe.entry;
  Entry entry{probe.entry.intake, Entry::kLong};
  const Extent extent{long_keys_.size(), probe.long_key.size()};
  std::memcpy(entry.bytes.data(), &extent, sizeof extent);
  long_keys_.insert(long_keys_.end(), probe.long_key.begin(), probe.long_key.end());
  return entry;
}

std::string_view GroupTable::LongKey(const Entry& entry) const {
  Extent extent{};
  std::memcpy(&extent, entry.bytes.data(), sizeof extent);
  return {&long_keys_[extent.offset], extent.size};
}

std::span<const IntakeId> GroupTable::Unpack(std::span<const GroupId> groups, Arena& arena,
                                             std::vector<Vector>& columns) const {
  auto* intakes = arena.Allocate<IntakeId>(groups.size());
  auto* keys = arena.Allocate<ByteReader>(groups.size());
  for (size_t i = 0; i < groups.size(); ++i) {
    intakes[i] = intake(groups[i]);
    std::construct_at(&keys[i], key(groups[i]));
  }
  for (const Type type : key_types_) {
    Vector column = columns.emplace_back(Vector::Allocate(type, groups.size(), arena));
    VisitType(type.id, [&]<typename T>(T) {
      for (uint32_t i = 0; i < groups.size(); ++i) {
        if (const auto state = keys[i].Read<RowState>(); state != RowState::kValue) {
          column.SetState(i, state);
        } else if constexpr (VariableLength<T>) {
          column.Set(i, T{arena.Copy(keys[i].ReadBytes())});
        } else {
          column.Set(i, Datum(type.id, keys[i].Take(WidthOf(kTypeIdOf<T>))).As<T>());
        }
      }
    });
  }
  return {intakes, groups.size()};
}

void GroupTable::Reserve(size_t groups) {
  if (groups * 8 <= slots_.size() * 5) return;
  const std::vector<Slot> old =
      std::exchange(slots_, std::vector<Slot>(std::bit_ceil((groups * 8 / 5) + 1)));
  for (const Slot slot : old) {
    if (slot.group != kNoGroup) Place(slot);
  }
}

void GroupTable::Place(Slot slot) {
  const size_t mask = slots_.size() - 1;
  size_t at = slot.hash & mask;
  while (slots_[at].group != kNoGroup) at = (at + 1) & mask;
  slots_[at] = slot;
}

void GroupTable::Erase(GroupId group) {
  const size_t mask = slots_.size() - 1;
  size_t hole = Hash(MakeProbe(intake(group), key(group))) & mask;
  while (slots_[hole].group != group) hole = (hole + 1) & mask;
  // Each later slot of the run moves back, unless that would put it before where its search starts.
  for (size_t at = (hole + 1) & mask; slots_[at].group != kNoGroup; at = (at + 1) & mask) {
    if (((at - slots_[at].hash) & mask) >= ((at - hole) & mask)) {
      slots_[hole] = slots_[at];
      hole = at;
    }
  }
  slots_[hole] = {};

  if (entries_[group].size == Entry::kLong) erased_long_bytes_ += key(group).size();
  entries_[group].size = Entry::kErased;
  free_.push_back(group);
  if (erased_long_bytes_ > (long_keys_.size() / 2) + entries_.size()) DropErasedLongKeys();
}

void GroupTable::DropErasedLongKeys() {
  std::vector<char> old;
  old.reserve(long_keys_.size() - std::exchange(erased_long_bytes_, 0));
  old.swap(long_keys_);
  for (GroupId group = 0; group < limit(); ++group) {
    Entry& entry = entries_[group];
    if (entry.size != Entry::kLong) continue;
    Extent extent{};
    std::memcpy(&extent, entry.bytes.data(), sizeof extent);
    entry = Keep({entry, {&old[extent.offset], extent.size}});
  }
}

std::vector<GroupId> GroupTable::Compact() {
  std::vector<GroupId> kept;
  kept.reserve(size());
  ForEach([&](GroupId group) { kept.push_back(group); });
  GroupTable compact(key_types_);
  compact.Reserve(kept.size());
  for (const GroupId group : kept) compact.FindOrAdd(intake(group), key(group));
  *this = std::move(compact);
  return kept;
}

size_t GroupTable::bytes() const {
  return (slots_.capacity() * sizeof(Slot)) + entries_.bytes() +
         (free_.capacity() * sizeof(GroupId)) + long_keys_.capacity();
}

size_t GroupTable::BytesOf(GroupId group) const {
  return sizeof(Entry) + (2 * sizeof(Slot)) +
         (entries_[group].size == Entry::kLong ? key(group).size() : 0);
}

void GroupTable::Save(ByteWriter& out) const {
  out.Write(limit());
  out.Write(static_cast<uint32_t>(free_.size()));
  for (const GroupId group : free_) out.Write(group);
  ForEach([&](GroupId group) {
    out.Write(intake(group));
    out.WriteBytes(key(group));
  });
}

void GroupTable::Load(ByteReader& in) {
  entries_.Resize(in.Read<GroupId>());
  free_.resize(in.Read<uint32_t>());
  for (GroupId& group : free_) {
    group = in.Read<GroupId>();
    entries_[group].size = Entry::kErased;
  }
  Reserve(size());
  ForEach([&](GroupId group) {
    const auto owner = in.Read<IntakeId>();
    const Probe probe = MakeProbe(owner, in.ReadBytes());
    entries_[group] = Keep(probe);
    Place({Hash(probe), group});
  });
}

}  // namespace weir
