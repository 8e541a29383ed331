#include "eddy/index/cover.h"

#include <algorithm>
#include <vector>

namespace weir {
namespace {

using Kind = FilterNode::Kind;

// Crossing the ORs of an AND multiplies alternatives, so it stops here,
constexpr size_t kMaxCrossedAlternatives = 8;
// or once an index of such filters would give a row no more candidates than this.
constexpr double kFewCandidates = 32;
// One OR that is this narrow is always taken, since a sample cannot tell rare from never.
constexpr double kNarrowRate = 0.005;
// A candidate costs about as much as scanning this many atoms.
constexpr double kCandidateCost = 8;
// The eddy orders the tests of a few filters better than a scan, which is planned once.
constexpr double kMinFiltersToScan = 8;

double ScanCost(const Cover& cover, double pass_rate) {
  return static_cast<double>(cover.alternatives.size()) + (pass_rate * kCandidateCost);
}

void Append(const Cover& from, Cover& to) {
  to.alternatives.insert(to.alternatives.end(), from.alternatives.begin(), from.alternatives.end());
}

Cover Cross(const Cover& left, const Cover& right) {
  Cover crossed;
  for (const Alternative& first : left.alternatives) {
    for (const Alternative& second : right.alternatives) {
      Alternative& both = crossed.alternatives.emplace_back(first);
      const size_t room = std::min(second.size(), kMaxAtomsOfAlternative - first.size());
      both.insert(both.end(), second.begin(), second.begin() + static_cast<ptrdiff_t>(room));
    }
  }
  return crossed;
}

}  // namespace

Cover CoverChooser::Choose(const FilterNode& filter) {
  // Most filters are a short AND of atoms that can all be indexed, which leaves nothing to weigh.
  Alternative atoms;
  bool simple = filter.kind == Kind::kAnd;
  filter.ForEachChild([&](const FilterNode& clause) {
    simple = simple && clause.is_atom() && sample_.CanIndex(clause.term) &&
             atoms.size() < kMaxAtomsOfAlternative;
    if (simple) atoms.push_back(&clause);
  });
  if (simple) return {.alternatives = {std::move(atoms)}};

  Rated indexed = ForIndex(filter);
  if (filters_ < kMinFiltersToScan || indexed.pass_rate * kCandidateCost < 1)
    return std::move(indexed.cover);
  Rated scanned = ForScan(filter);
  if (ScanCost(scanned.cover, scanned.pass_rate) >= indexed.pass_rate * kCandidateCost)
    return std::move(indexed.cover);
  scanned.cover.scanned = true;
  return std::move(scanned.cover);
}

double CoverChooser::Rate(const FilterNode& atom) {
  const PassCounter::Count count =
      sample_.CanIndex(atom.term) ? counter_.Of(atom) : PassCounter::Count();
  // Rarer than any sample can show is still to be preferred to seen once.
  return (count.passed + GuessPassRate(atom)) / (count.tried + 1);
}

CoverChooser::Rated CoverChooser::ForIndex(const FilterNode& node) {
  if (node.kind == Kind::kAnd) return ForIndexOfAnd(node);
  const Rated every_row = {.cover = {.alternatives = {Alternative()}}};
  if (node.is_atom()) {
    return sample_.CanIndex(node.term)
               ? Rated{{.alternatives = {Alternative{&node}}},
                       std::min(1.0, Rate(node) + sample_.CostPerUse(node.term))}
               : every_row;
  }
  Rated either = {.pass_rate = 0};
  node.ForEachChild([&](const FilterNode& child) {
    const Rated part = ForIndex(child);
    Append(part.cover, either.cover);
    either.pass_rate += part.pass_rate - (part.pass_rate * either.pass_rate);
  });
  return std::ranges::any_of(either.cover.alternatives, &Alternative::empty) ? every_row : either;
}

CoverChooser::Rated CoverChooser::ForIndexOfAnd(const FilterNode& node) {
  std::vector<Rated> parts;
  node.ForEachChild([&](const FilterNode& child) { parts.push_back(ForIndex(child)); });
  std::ranges::stable_sort(parts, {}, &Rated::pass_rate);

  Rated all = {.cover = {.alternatives = {Alternative()}}};
  for (const Rated& part : parts) {
    const size_t have = all.cover.alternatives.size();
    const size_t factor = part.cover.alternatives.size();
    const bool affordable = have == 1 || have * factor <= kMaxCrossedAlternatives;
    const bool narrow =
        factor <= kMaxCrossedAlternatives && have == 1 && part.pass_rate <= kNarrowRate;
    const bool needed = &part == parts.data() || all.pass_rate * filters_ > kFewCandidates;
    if (factor > 1 && !narrow && !(affordable && needed)) continue;
    if (std::ranges::all_of(all.cover.alternatives, [](const Alternative& atoms) {
          return atoms.size() == kMaxAtomsOfAlternative;
        }))
      break;
    all = {Cross(all.cover, part.cover), all.pass_rate * part.pass_rate};
  }
  return all;
}

CoverChooser::Rated CoverChooser::ForScan(const FilterNode& node) {
  if (node.is_atom()) return {{.alternatives = {Alternative{&node}}}, Rate(node)};
  Rated best = {.pass_rate = 0};
  node.ForEachChild([&](const FilterNode& child) {
    Rated part = ForScan(child);
    if (node.kind == Kind::kOr) {
      Append(part.cover, best.cover);
      best.pass_rate = std::min(1.0, best.pass_rate + part.pass_rate);
    } else if (&child == node.first_child() ||
               ScanCost(part.cover, part.pass_rate) < ScanCost(best.cover, best.pass_rate)) {
      best = std::move(part);
    }
  });
  return best;
}

}  // namespace weir
