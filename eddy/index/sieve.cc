#include "eddy/index/sieve.h"

#include <algorithm>
#include <bit>
#include <map>

namespace weir {
namespace {

constexpr size_t kMaxFields = 4;
constexpr size_t kMaxTermsTried = 12;
// A field costs each row about a fifth of what a false candidate does, or all of that if its term
// is an expression.
constexpr double kMinPartedPerRow = 0.2;

// The ends and widths of the ranges that candidates have on one term.
struct Spread {
  std::vector<Key> edges;
  std::vector<Key> widths;
};

}  // namespace

inline uint32_t Sieve::Field::BucketOf(Key key) const {
  if (width_bits) return (key >> *width_bits) % kBuckets;
  uint32_t bucket = 0;
  for (uint32_t step = kBuckets / 2; step > 0; step /= 2)
    bucket += step * static_cast<uint32_t>(starts[bucket + step] <= key);
  return bucket;
}

uint32_t Sieve::Field::ExcludedBuckets(Atoms atoms) const {
  constexpr uint32_t kAll = (1U << kBuckets) - 1;
  uint32_t excluded = 0;
  for (const FilterNode* atom : atoms) {
    if (atom->term != term) continue;
    uint32_t allowed = 0;
    for (const KeyRange range : atom->ranges()) {
      const uint32_t first = BucketOf(range.low);
      const Key further = width_bits ? (range.high >> *width_bits) - (range.low >> *width_bits)
                                     : BucketOf(range.high) - first;
      const uint32_t run = further < kBuckets ? ((2U << further) - 1) << first : kAll;
      allowed |= run | (run >> kBuckets);
    }
    excluded |= ~allowed & kAll;
  }
  return excluded;
}

bool Sieve::Field::Parts(const Meeting& meeting, const Sample& sample) const {
  const std::optional<Key> key = sample.KeyOf(term, meeting.row);
  return key && ((ExcludedBuckets(meeting.atoms) >> BucketOf(*key)) & 1) != 0;
}

std::vector<Sieve::Field> Sieve::Propose(std::span<const Meeting> meetings) {
  constexpr size_t kMaxRangesOfAtom = 8;
  std::map<TermId, Spread> spreads;
  for (const Meeting& meeting : meetings) {
    for (const FilterNode* atom : meeting.atoms) {
      if (atom->kind != FilterNode::Kind::kRanges) continue;
      Spread& spread = spreads[atom->term];
      for (const KeyRange range :
           atom->ranges().first(std::min(atom->ranges().size(), kMaxRangesOfAtom))) {
        spread.edges.push_back(range.low == 0 ? range.high + 1 : range.low);
        if (!range.is_open()) spread.widths.push_back(range.high - range.low);
      }
    }
  }
  std::vector<std::pair<TermId, Spread>> commonest(std::make_move_iterator(spreads.begin()),
                                                   std::make_move_iterator(spreads.end()));
  std::ranges::stable_sort(commonest, std::greater(),
                           [](const auto& term) { return term.second.edges.size(); });
  commonest.resize(std::min(commonest.size(), kMaxTermsTried));

  std::vector<Field> fields;
  for (auto& [term, spread] : commonest) {
    if (spread.edges.empty()) continue;
    std::ranges::sort(spread.edges);
    Field& cut = fields.emplace_back(Field{.term = term});
    for (uint32_t i = 1; i < kBuckets; ++i)
      cut.starts[i] = spread.edges[(spread.edges.size() - 1) * (i - 1) / (kBuckets - 2)];
    if (spread.widths.empty()) continue;
    // The median range then spans four to eight buckets.
    std::ranges::sort(spread.widths);
    fields.push_back(
        {.term = term,
         .width_bits = std::max(
             0, static_cast<int>(std::bit_width(spread.widths[spread.widths.size() / 2])) - 3)});
  }
  return fields;
}

Sieve Sieve::Choose(std::vector<Meeting> meetings, double rows, const Sample& sample) {
  Sieve sieve;
  const std::vector<Field> proposed = Propose(meetings);
  while (sieve.fields_.size() < kMaxFields) {
    const Field* best = nullptr;
    double most = kMinPartedPerRow * rows;
    for (const Field& field : proposed) {
      const auto parted = static_cast<double>(std::ranges::count_if(
          meetings, [&](const Meeting& meeting) { return field.Parts(meeting, sample); }));
      if (parted > most && (!sample.CanFail(field.term) || parted > rows))
        std::tie(best, most) = std::pair(&field, parted);
    }
    if (best == nullptr) break;
    sieve.fields_.push_back(*best);
    std::erase_if(meetings, [&](const Meeting& meeting) { return best->Parts(meeting, sample); });
  }
  return sieve;
}

Signature Sieve::Excluded(Atoms atoms) const {
  Signature excluded = 0;
  for (size_t i = 0; i < fields_.size(); ++i)
    excluded |= Signature{fields_[i].ExcludedBuckets(atoms)} << (i * kBuckets);
  return excluded;
}

// A row on which a term is NULL or fails has no bit in that field.
void Sieve::Sign(BatchKeys& keys, std::vector<Signature>& signatures) const {
  signatures.assign(keys.batch().size, 0);
  for (size_t i = 0; i < fields_.size(); ++i) {
    const Field field = fields_[i];
    const KeyColumn column = keys.Get(field.term);
    for (size_t row = 0; row < signatures.size(); ++row) {
      const Signature has_value = column.states[row] == RowState::kValue ? 1 : 0;
      signatures[row] |= has_value << ((i * kBuckets) + field.BucketOf(column.keys[row]));
    }
  }
}

}  // namespace weir
