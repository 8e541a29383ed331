#include "eddy/eddy.h"

#include <algorithm>
#include <bit>
#include <numeric>

namespace weir {
namespace {

// Their filters fit a core's cache between the router's passes.
constexpr size_t kCandidatesAtOnce = 4096;

// A candidate that the router discards costs as much as this many that the sieve does.
constexpr uint64_t kSiftedPerMiss = 16;

constexpr ptrdiff_t kRunsAhead = 12;

// The processor foresees the rest of a longer list by itself.
// GCC drops the call of a function that only prefetches, unless it must be inlined.
[[gnu::always_inline]] inline void Prefetch(const Candidates::Run& run) {
  for (const uint32_t posting : {0U, 5U, 10U, 15U})
    __builtin_prefetch(run.postings + std::min(posting, run.count - 1));
}

template <typename T>
void SortByRow(const std::vector<T>& from, uint32_t rows, std::vector<uint32_t>& starts,
               std::vector<T>& to) {
  to.resize(from.size());
  if (from.empty()) return;
  starts.assign(rows + 1, 0);
  for (const T& item : from) ++starts[item.row + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  for (const T& item : from) to[starts[item.row]++] = item;
}

}  // namespace

uint64_t Eddy::Route(const Batch& batch, Output output) {
  if (filters_.TakesAll()) {
    MatchAll(batch.size, output);
    return 0;
  }
  keys_.Reset(filters_.terms(), batch);
  router_.BeginBatch();
  unsorted_.runs.clear();
  unsorted_.words.clear();
  unsorted_.matches.clear();
  filters_.Probe(keys_, scratch_, unsorted_);
  SortByRow(unsorted_.runs, batch.size, row_starts_, candidates_.runs);
  SortByRow(unsorted_.words, batch.size, row_starts_, candidates_.words);

  const std::span<const uint64_t> live = filters_.live_blocks();
  std::erase_if(unsorted_.matches,
                [&](const LineageWord& match) { return (match.bits & live[match.block]) == 0; });
  SortByRow(unsorted_.matches, batch.size, row_starts_, candidates_.matches);
  std::span<const LineageWord> certain = candidates_.matches;
  uint64_t misses = 0;
  uint64_t sifted_out = 0;
  auto run = candidates_.runs.begin();
  auto word = candidates_.words.begin();
  for (uint32_t row = 0; run != candidates_.runs.end() || word != candidates_.words.end();) {
    lineage_.Reset(live.size());
    for (size_t count = 0; row < batch.size && count < kCandidatesAtOnce; ++row) {
      for (; run != candidates_.runs.end() && run->row == row; ++run) {
        if (candidates_.runs.end() - run > kRunsAhead) Prefetch(run[kRunsAhead]);
        const std::span<const QuerySlot> slots = Sift(*run);
        for (const QuerySlot slot : slots)
          lineage_.Set(row, BlockOf(slot), BitOf(slot) & live[BlockOf(slot)]);
        count += slots.size();
        sifted_out += run->count - slots.size();
      }
      for (; word != candidates_.words.end() && word->row == row; ++word) {
        lineage_.Set(row, word->block, word->bits & live[word->block]);
        count += std::popcount(word->bits);
      }
    }
    const size_t done =
        std::ranges::lower_bound(certain, row, {}, &LineageWord::row) - certain.begin();
    misses += RouteLineage(certain.first(done), output);
    certain = certain.subspan(done);
  }
  failures_.clear();
  if (!certain.empty()) output(certain, failures_);
  filters_.ReportMisses(batch.size, misses + (sifted_out / kSiftedPerMiss));
  return misses;
}

void Eddy::MatchAll(uint32_t rows, Output output) {
  const std::span<const uint64_t> live = filters_.live_blocks();
  all_words_.clear();
  for (uint32_t block = 0; block < live.size(); ++block) {
    if (live[block] != 0) all_words_.push_back({0, block, live[block]});
  }
  const size_t blocks = all_words_.size();
  if (blocks == 0) return;
  const uint32_t run = std::clamp<size_t>(kCandidatesAtOnce / filters_.size(), 1, kBatchRows);
  all_words_.resize(blocks * std::clamp(rows, 1U, run));
  for (uint32_t first = 0; first < rows; first += run) {
    const uint32_t end = std::min(first + run, rows);
    auto next = all_words_.begin();
    for (uint32_t row = first; row < end; ++row) {
      for (const LineageWord& word : std::span(all_words_).first(blocks))
        *next++ = {row, word.block, word.bits};
    }
    failures_.clear();
    output({all_words_.begin(), next}, failures_);
  }
}

inline std::span<const QuerySlot> Eddy::Sift(const Candidates::Run& run) {
  if (sifted_.size() < run.count) sifted_.resize(run.count);
  QuerySlot* next = sifted_.data();
  for (const Posting posting : std::span(run.postings, run.count)) {
    *next = posting.slot;
    next += (posting.excluded & run.signature) == 0 ? 1 : 0;
  }
  return {sifted_.data(), next};
}

uint64_t Eddy::RouteLineage(std::span<const LineageWord> certain, Output output) {
  failures_.clear();
  const uint64_t misses = router_.Route(lineage_, failures_);
  lineage_.Compact();
  std::span<const LineageWord> matches = lineage_.words();
  if (!certain.empty()) {
    merged_.resize(matches.size() + certain.size());
    std::ranges::merge(matches, certain, merged_.begin(), {}, &LineageWord::row, &LineageWord::row);
    matches = merged_;
  }
  if (!matches.empty() || !failures_.empty()) output(matches, failures_);
  return misses;
}

}  // namespace weir
