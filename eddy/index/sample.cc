#include "eddy/index/sample.h"

#include <algorithm>

#include "eddy/index/literal_finder.h"

namespace weir {
namespace {

// Enough of a long text to tell common literals from rare ones.
constexpr size_t kMaxTextBytes = 4096;

}  // namespace

Sample::Sample(const Terms& terms) {
  for (const TermId term : terms.shared()) {
    // The address narrows a test of a network. Its family and prefix length only confirm.
    if (terms.keying(term) == Keying::kAddressForm) continue;
    const bool computed = !terms[term].is_column;
    terms_[term] = {.can_fail = computed, .cost_per_use = computed ? 1.0 / terms.uses(term) : 0};
  }
}

void Sample::Add(const Terms& terms, const Batch& batch) {
  Arena scratch;
  for (auto& [term, values] : terms_) {
    scratch.Reset();
    const KeyColumn column = terms.Compute(term, batch, scratch);
    values.states.insert(values.states.end(), column.states, column.states + batch.size);
    if (column.keys != nullptr) {
      values.keys.insert(values.keys.end(), column.keys, column.keys + batch.size);
    } else {
      for (const Text text : std::span(column.texts, batch.size))
        values.texts.push_back(texts_.Copy(text.substr(0, kMaxTextBytes)));
    }
  }
  size_ += batch.size;
}

std::optional<Key> Sample::KeyOf(TermId term, uint32_t row) const {
  const TermValues& values = terms_.at(term);
  return values.states[row] == RowState::kValue ? std::optional(values.keys[row]) : std::nullopt;
}

std::vector<Sample::KeyedRow> Sample::SortedKeys(TermId term, RowIndexes rows) const {
  const TermValues& values = terms_.at(term);
  std::vector<KeyedRow> keyed;
  for (const uint32_t row : rows) {
    if (values.states[row] == RowState::kValue) keyed.push_back({values.keys[row], row});
  }
  std::ranges::sort(keyed, {}, &KeyedRow::key);
  return keyed;
}

void Sample::CountLiterals(std::span<const FilterNode* const> filters) {
  if (std::ranges::all_of(terms_, [](const auto& term) { return term.second.texts.empty(); }))
    return;
  absl::flat_hash_map<TermId, std::vector<std::string_view>> literals_of;
  for (const FilterNode* filter : filters) {
    filter->ForEachAtom([&](const FilterNode& atom) {
      if (atom.kind == FilterNode::Kind::kLiteral && CanIndex(atom.term))
        literals_of[atom.term].push_back(atom.literal());
    });
  }
  std::vector<LiteralFinder::Hit> hits;
  for (const auto& [term, literals] : literals_of) {
    const LiteralFinder finder(literals);
    TermValues& values = terms_[term];
    for (const Text text : values.texts) {
      hits.clear();
      finder.Search(text, hits);
      for (const Key key : LiteralFinder::DistinctKeys(hits)) ++values.rows_containing[key];
    }
  }
}

uint32_t Sample::RowsContaining(const FilterNode& literal_atom) const {
  const auto& counts = terms_.at(literal_atom.term).rows_containing;
  const auto count = counts.find(LiteralFinder::KeyOf(literal_atom.literal()));
  return count == counts.end() ? 0 : count->second;
}

PassCounter::Count PassCounter::Of(const FilterNode& atom) {
  if (atom.kind == FilterNode::Kind::kLiteral)
    return {sample_.RowsContaining(atom), sample_.size()};
  Count count = {.tried = static_cast<uint32_t>(rows_.size())};
  for (const KeyRange range : atom.ranges()) count.passed += RowsIn(atom.term, range).size();
  return count;
}

std::span<const Sample::KeyedRow> PassCounter::RowsIn(TermId term, KeyRange range) {
  if (rows_.empty()) return {};
  const auto [entry, is_new] = sorted_.try_emplace(term);
  if (is_new) entry->second = sample_.SortedKeys(term, rows_);
  const std::span<const Sample::KeyedRow> all = entry->second;
  const auto first = range.low == 0
                         ? all.begin()
                         : std::ranges::lower_bound(all, range.low, {}, &Sample::KeyedRow::key);
  const auto last = range.high == kMaxKey ? all.end()
                                          : std::ranges::upper_bound(first, all.end(), range.high,
                                                                     {}, &Sample::KeyedRow::key);
  return {first, last};
}

Access AccessFor(const FilterNode& atom) {
  if (atom.kind == FilterNode::Kind::kLiteral) return Access::kLiterals;
  return std::ranges::all_of(atom.ranges(), &KeyRange::is_point) ? Access::kHash : Access::kCells;
}

double GuessPassRate(const FilterNode& atom) {
  if (atom.kind == FilterNode::Kind::kLiteral) return 0.01;
  double rate = 0.001;
  for (const KeyRange range : atom.ranges()) {
    if (!range.is_point()) {
      rate += range.is_open() ? 0.3 : 0.05;
    } else {
      rate += range.low <= 1 ? 0.1 : 0.02;  // Those two keys are false and true.
    }
  }
  return std::min(rate, 0.9);
}

}  // namespace weir
