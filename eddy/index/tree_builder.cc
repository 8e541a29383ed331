#include "eddy/index/tree_builder.h"

#include <algorithm>

#include "eddy/index/cells.h"

namespace weir {
namespace {

// Checking this many candidates costs no more than another level.
constexpr size_t kShortList = 16;
// Extra ranges in a cell, which the sieve discards for less than more cells would cost to search.
constexpr size_t kMaxSlack = 8;
// A node that fewer rows than this reach would not repay its building.
constexpr double kMinReach = 2e-5;
// Enough to choose a sieve by.
constexpr size_t kMaxMeetings = 4096;

// A member of a filing, under one of its keys.
struct Filed {
  Key key;
  uint32_t member;
};

std::vector<std::span<const Filed>> GroupByKey(std::vector<Filed>& filed) {
  std::ranges::sort(filed, {}, [](const Filed& one) { return std::pair(one.key, one.member); });
  std::vector<std::span<const Filed>> groups;
  for (auto first = filed.begin(); first != filed.end();) {
    const auto last =
        std::find_if(first, filed.end(), [&](const Filed& one) { return one.key != first->key; });
    groups.emplace_back(first, last);
    first = last;
  }
  return groups;
}

// Collects the entries of a bucket. A row that reaches it passes all of their atoms, or nearly, so
// the share of rows that do is at most the least of their rates, which it returns.
template <typename Listed, typename Projection>
double Collect(const Filing& filing, std::span<const Listed> bucket, Projection member_of,
               std::vector<Entry>& entries) {
  entries.clear();
  float least = 1;
  for (const Listed& listed : bucket) {
    const Filing::Member& member = filing.members[std::invoke(member_of, listed)];
    entries.push_back(member.entry);
    least = std::min(least, member.pass_rate);
  }
  return least;
}

}  // namespace

Tree TreeBuilder::Build(std::span<const Item> items, const Sample& sample, RowIndexes all_rows,
                        std::stop_token stop) {
  std::vector<Entry> entries;
  entries.reserve(items.size());
  for (const Item& item : items) {
    entries.push_back({.atoms = item.atoms.data(),
                       .item = static_cast<uint32_t>(entries.size()),
                       .unused = static_cast<uint8_t>((1U << item.atoms.size()) - 1),
                       .copies = 1});
  }
  TreeBuilder builder(items, sample, std::move(stop));
  builder.tree_.root_ = builder.BuildNode(entries, {.rows = {all_rows.begin(), all_rows.end()}});
  builder.BuildPostings();
  return std::move(builder.tree_);
}

TreeBuilder::Position TreeBuilder::Position::Below(std::span<const Sample::KeyedRow> keyed,
                                                   double share) const {
  Position below = {.reach = reach * share, .depth = depth + 1};
  for (const Sample::KeyedRow& one : keyed) below.rows.push_back(one.row);
  return below;
}

Tree::Node TreeBuilder::BuildNode(std::vector<Entry>& entries, const Position& position) {
  const bool pointless =
      position.depth > 0 && (entries.size() <= kShortList || position.reach < kMinReach);
  if (pointless || stop_.stop_requested()) return BuildList(entries, position.rows);

  PassCounter counter(sample_, position.rows);
  std::vector<Entry> unfiled;
  std::vector<Filing> filings =
      planner_.Plan(entries, counter, position.depth, position.reach, unfiled);
  const Tree::Node list = BuildList(unfiled, position.rows);
  if (filings.empty()) return list;
  entries = std::vector<Entry>();

  std::vector<Tree::Branch> branches;
  if (!unfiled.empty()) branches.push_back({.everything = list});
  for (Filing& filing : filings)
    branches.push_back(BuildBranch(std::exchange(filing, {}), counter, position));
  const Tree::Node node = {static_cast<uint32_t>(tree_.branches_.size()),
                           static_cast<uint32_t>(branches.size()), true};
  tree_.branches_.insert(tree_.branches_.end(), branches.begin(), branches.end());
  return node;
}

Tree::Node TreeBuilder::BuildList(std::span<const Entry> entries, RowIndexes rows) {
  const Tree::Node list = {static_cast<uint32_t>(listed_.size()),
                           static_cast<uint32_t>(entries.size())};
  for (const Entry& entry : entries) listed_.push_back(entry.item);
  for (const uint32_t row : rows.first(entries.empty() ? 0 : rows.size()))
    visits_.push_back({row, list});
  return list;
}

void TreeBuilder::BuildPostings() {
  tree_.sieve_ = ChooseSieve();
  std::vector<Posting> of_item;
  of_item.reserve(items_.size());
  for (const Item& item : items_) of_item.push_back({tree_.sieve_.Excluded(item.atoms), item.slot});
  tree_.postings_.reserve(listed_.size());
  for (const uint32_t item : listed_) tree_.postings_.push_back(of_item[item]);
}

// Takes every so many of the meetings between the sample's rows and the lists that they reach.
Sieve TreeBuilder::ChooseSieve() const {
  size_t total = 0;
  for (const Visit& visit : visits_) total += visit.list.count;
  const size_t stride = (total / kMaxMeetings) + 1;
  std::vector<Sieve::Meeting> meetings;
  size_t next = 0;
  for (const Visit& visit : visits_) {
    for (; next < visit.list.count; next += stride)
      meetings.push_back({visit.row, items_[listed_[visit.list.first + next]].atoms});
    next -= visit.list.count;
  }
  return Sieve::Choose(std::move(meetings), sample_.size() / static_cast<double>(stride), sample_);
}

Tree::Branch TreeBuilder::BuildBranch(const Filing& filing, PassCounter& counter,
                                      const Position& position) {
  Tree::Branch branch = {.access = filing.access, .term = filing.term};
  if (sample_.CanFail(filing.term)) {
    std::vector<Entry> entries;
    entries.reserve(filing.members.size());
    for (const Filing::Member& member : filing.members) entries.push_back(member.entry);
    branch.everything = BuildList(entries, {});
  }
  switch (filing.access) {
    case Access::kHash:
      BuildHash(filing, counter, position, branch);
      break;
    case Access::kCells:
      BuildCells(filing, counter, position, branch);
      break;
    case Access::kLiterals:
      BuildLiterals(filing, position, branch);
      break;
  }
  return branch;
}

void TreeBuilder::BuildHash(const Filing& filing, PassCounter& counter, const Position& position,
                            Tree::Branch& branch) {
  std::vector<Filed> filed;
  for (uint32_t member = 0; member < filing.members.size(); ++member) {
    for (const KeyRange point : filing.members[member].atom->ranges())
      filed.push_back({point.low, member});
  }
  auto buckets = GroupByKey(filed);
  const auto rows_of = [&](std::span<const Filed> bucket) {
    return counter.RowsIn(filing.term, {bucket[0].key, bucket[0].key});
  };
  // The buckets that the sample says most about go first, for the rest to learn from.
  const auto unseen =
      std::ranges::partition(buckets, [&](auto bucket) { return !rows_of(bucket).empty(); });
  std::ranges::sort(buckets.begin(), unseen.begin(), std::greater(),
                    [&](auto bucket) { return rows_of(bucket).size(); });

  KeyTable<Tree::Node> table(buckets.size());
  std::vector<Entry> entries;
  for (const auto bucket : buckets) {
    const double share = Collect(filing, bucket, &Filed::member, entries);
    // Rows may well turn to keys that the sample lacks, so none counts as rarer than the average.
    const double average = 1.0 / static_cast<double>(buckets.size());
    table.Add(bucket[0].key,
              BuildNode(entries, position.Below(rows_of(bucket), std::max(share, average))));
  }
  branch.table = tree_.tables_.size();
  tree_.tables_.push_back(std::move(table));
}

void TreeBuilder::BuildCells(const Filing& filing, PassCounter& counter, const Position& position,
                             Tree::Branch& branch) {
  std::vector<OwnedRange> ranges;
  size_t open = 0;
  for (uint32_t member = 0; member < filing.members.size(); ++member) {
    for (const KeyRange range : filing.members[member].atom->ranges()) {
      ranges.push_back({range, member});
      open += range.is_open() ? 1 : 0;
    }
  }
  // Thresholds are set where rows are not, so the gap between them must stay an empty cell. Bounded
  // ranges are set where rows are, so a cell's share of them is a floor under its share of rows.
  const bool thresholds = 2 * open > ranges.size();
  const size_t slack = thresholds ? 0 : std::min(kMaxSlack, ranges.size() / 32);
  const auto total = static_cast<double>(ranges.size());

  std::vector<Key> starts;
  std::vector<Tree::Node> nodes;
  std::vector<Entry> entries;
  CutIntoCells(std::move(ranges), slack, [&](KeyRange cell, std::span<const OwnedRange> listed) {
    double share = Collect(filing, listed, &OwnedRange::owner, entries);
    if (!thresholds) share = std::max(share, static_cast<double>(listed.size()) / (2 * total));
    starts.push_back(cell.low);
    nodes.push_back(BuildNode(entries, position.Below(counter.RowsIn(filing.term, cell), share)));
  });
  branch.first_cell = tree_.cell_starts_.size();
  branch.cell_count = starts.size();
  tree_.cell_starts_.insert(tree_.cell_starts_.end(), starts.begin(), starts.end());
  tree_.cell_nodes_.insert(tree_.cell_nodes_.end(), nodes.begin(), nodes.end());
}

void TreeBuilder::BuildLiterals(const Filing& filing, const Position& position,
                                Tree::Branch& branch) {
  std::vector<std::string_view> literals;
  std::vector<Filed> filed;
  for (const Filing::Member& member : filing.members) {
    literals.push_back(member.atom->literal());
    filed.push_back({LiteralFinder::KeyOf(literals.back()), static_cast<uint32_t>(filed.size())});
  }
  branch.finder = tree_.finders_.size();
  tree_.finders_.emplace_back(literals);

  const auto buckets = GroupByKey(filed);
  KeyTable<Tree::Node> table(buckets.size());
  std::vector<Entry> entries;
  size_t stand_in = 0;
  for (const auto bucket : buckets) {
    const double share = Collect(filing, bucket, &Filed::member, entries);
    // The sample does not record which rows hold a literal, so as many others stand in for them.
    Position below = position.Below({}, share);
    const size_t holding = sample_.RowsContaining(*filing.members[bucket[0].member].atom);
    for (size_t i = 0; i < holding * position.rows.size() / std::max(sample_.size(), 1U); ++i) {
      below.rows.push_back(position.rows[stand_in++ % position.rows.size()]);
    }
    table.Add(bucket[0].key, BuildNode(entries, below));
  }
  branch.table = tree_.tables_.size();
  tree_.tables_.push_back(std::move(table));
}

}  // namespace weir
