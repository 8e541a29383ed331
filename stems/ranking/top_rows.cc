// The first rows of each key. A key that can only ever show its first row holds just that, and any
// other has a RankTree.
#include <algorithm>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "core/columns/packed_row.h"
#include "stems/change_buffer.h"
#include "stems/held/keyed_states.h"
#include "stems/held/per_member.h"
#include "stems/ranking/rank_tree.h"

namespace weir {
namespace {

using Prefix = RowOrder::Prefix;
using Rules = RankTree::Rules;

// How many rows ahead a key's tree is fetched into the cache.
constexpr size_t kLookAhead = 4;

bool KeepsOne(const Rules& rules) {
  return !rules.retracts && rules.ranking == Ranking::kRowNumber && rules.begin == 0 &&
         rules.end == 1;
}

struct TopRowsOperator final : PlainOperator {
  TopRowsOperator(const TopRows& spec, const OperatorInput& input)
      : input(input),
        output(input.types),
        order(input.types, input.keys, spec.order, spec.ranking == Ranking::kRowNumber),
        numbered(spec.numbered),
        time(spec.time) {
    if (numbered) output.emplace_back(TypeId::kInt64);
  }

  void AddMember(MemberId member, const OperatorSpec& spec, int64_t /*newest*/) override {
    const auto& top = std::get<TopRows>(spec);
    const int64_t limit = std::min(top.limit, std::numeric_limits<int64_t>::max() - top.offset);
    members.Set(member, {.order = &order,
                         .ranking = top.ranking,
                         .numbered = numbered,
                         .retracts = input.retracts,
                         .begin = top.offset,
                         .end = top.offset + limit});
  }
  std::unique_ptr<Stem> MakeStem() const override;

  OperatorInput input;
  std::vector<Type> output;
  RowOrder order;
  bool numbered;
  std::optional<uint32_t> time;
  PerMember<Rules> members;
};

// What is held for one key: `only` or `tree`.
struct Leaders {
  size_t bytes() const { return tree ? tree->bytes() : only.bytes(); }

  Prefix cutoff = RankTree::kNoCutoff;  // A row with a greater prefix is of no interest.
  HeldRow only;
  std::unique_ptr<RankTree> tree;
};

void PrefetchRow(std::string_view row) {
  __builtin_prefetch(row.data());
  __builtin_prefetch(row.data() + row.size());
}

std::string_view Packed(const Batch& rows, uint32_t row) {
  thread_local std::string packed;
  packed.clear();
  PackRow(rows.columns, row, packed);
  return packed;
}

class TopRowsStem final : public Stem {
 public:
  explicit TopRowsStem(const TopRowsOperator& op)
      : op_(op), keys_(std::span(op.input.types).first(op.input.keys)) {}

  void Insert(const Changes& changes) override {
    thread_local std::vector<GroupId> groups;
    thread_local std::vector<Prefix> prefixes;
    thread_local std::vector<uint32_t> contenders;
    groups.resize(changes.rows.size);
    prefixes.resize(changes.rows.size);
    keys_.FindOrAdd(changes, groups);
    op_.order.PrefixesOf(changes.rows, prefixes);
    // Cutoffs fall first, so that a row is not packed if a later one of the batch beats it.
    contenders.clear();
    for (uint32_t row = 0; row < changes.rows.size; ++row) {
      const Leaders& leaders = keys_[groups[row]];
      if (prefixes[row] > leaders.cutoff) continue;
      contenders.push_back(row);
      __builtin_prefetch(leaders.tree.get());
      if (leaders.only) PrefetchRow(leaders.only.view());
      if (prefixes[row] < leaders.cutoff && KeepsOne(op_.members[changes.owners[row]])) {
        Unseat(groups[row], prefixes[row]);
      }
    }
    for (size_t i = 0; i < contenders.size(); ++i) {
      if (i + kLookAhead < contenders.size()) {
        if (const auto& tree = keys_[groups[contenders[i + kLookAhead]]].tree) tree->Prefetch();
      }
      const uint32_t row = contenders[i];
      if (prefixes[row] <= keys_[groups[row]].cutoff)
        Offer(groups[row], prefixes[row], changes, row);
    }
  }

  void Advance(const StepTime& time, Emit emit) override {
    ChangeBuffer out(op_.output, emit);
    size_t index = 0;
    keys_.TakeTouched([&](GroupId group) {
      if (!op_.time) EmitChanges(group, unseated_[index++], out);
      Commit(group);
    });
    unseated_.clear();
    while (const std::optional<GroupId> group = keys_.timers().Fire(time.frontier())) {
      EmitRows(*group, out);
      keys_.Erase(*group);
    }
    keys_.Shrink();
    out.Flush();
  }

  int64_t due() const override { return keys_.due(); }

  void Replay(MemberId member, Emit emit) const override {
    if (op_.time) return;
    ChangeBuffer out(op_.output, emit);
    keys_.ForEach([&](GroupId group) {
      if (keys_.intake(group) == member) EmitRows(group, out);
    });
    out.Flush();
  }

  void Forget(std::span<const IntakeId> intakes) override { keys_.Forget(intakes); }
  size_t bytes() const override { return keys_.bytes() + (unseated_.capacity() * sizeof(HeldRow)); }
  void Measure(std::span<size_t> bytes_by_intake) const override { keys_.Measure(bytes_by_intake); }

  void Save(ByteWriter& out) const override {
    keys_.Save(out, [&](const Leaders& leaders) {
      if (leaders.tree) {
        leaders.tree->Save(out);
      } else {
        out.WriteBytes(leaders.only.view());
      }
    });
  }

  void Load(ByteReader& in) override {
    keys_.Load(in, [&](IntakeId intake, Leaders& leaders) {
      const Rules& rules = op_.members[intake];
      if (KeepsOne(rules)) {
        leaders.only = HeldRow(in.ReadBytes());
        leaders.cutoff = op_.order.DigestOf(leaders.only.view()).first;
      } else {
        leaders.tree = std::make_unique<RankTree>();
        leaders.tree->Load(rules, in);
        leaders.cutoff = leaders.tree->Cutoff(rules);
      }
    });
  }

 private:
  const Rules& RulesOf(GroupId group) const { return op_.members[keys_.intake(group)]; }

  // Makes room for a better row, where a key keeps one.
  void Unseat(GroupId group, Prefix cutoff) {
    keys_.Update(group, [&](Leaders& leaders) {
      HeldRow loser = std::move(leaders.only);
      if (keys_.Touch(group)) unseated_.push_back(std::move(loser));
      leaders.cutoff = cutoff;
    });
  }

  void Offer(GroupId group, Prefix prefix, const Changes& changes, uint32_t row) {
    if (op_.time) keys_.timers().WakeBy(group, DuePast(changes.rows.columns[*op_.time], row));
    const Rules& rules = op_.members[changes.owners[row]];
    const std::string_view packed = Packed(changes.rows, row);
    if (KeepsOne(rules)) {
      const HeldRow& held = keys_[group].only;
      if (held && op_.order.CompareTotally(packed, held.view()) >= 0) return;
      Unseat(group, prefix);
      keys_.Update(group, [&](Leaders& leaders) { leaders.only = HeldRow(packed); });
      return;
    }
    if (keys_.Touch(group)) unseated_.emplace_back();
    keys_.Update(group, [&](Leaders& leaders) {
      if (!leaders.tree) leaders.tree = std::make_unique<RankTree>();
      leaders.tree->Add(rules, packed, changes.diff(row));
      leaders.cutoff = leaders.tree->Cutoff(rules);
    });
  }

  void Commit(GroupId group) {
    if (!keys_[group].tree) return;
    const Rules& rules = RulesOf(group);
    keys_.Update(group, [&](Leaders& leaders) {
      leaders.tree->Commit(rules);
      leaders.cutoff = leaders.tree->Cutoff(rules);
    });
    if (keys_[group].tree->empty()) keys_.Erase(group);
  }

  void Add(MemberId member, std::string_view row, int64_t rank, int diff, ChangeBuffer& out) const {
    out.Begin(member, diff);
    out.AddPacked(row, op_.input.types.size());
    if (op_.numbered) out.Add(Datum::Of(rank));
  }

  void EmitChanges(GroupId group, const HeldRow& unseated, ChangeBuffer& out) const {
    const MemberId member = keys_.intake(group);
    const Leaders& leaders = keys_[group];
    if (!leaders.tree) {
      if (unseated) Add(member, unseated.view(), 1, -1, out);
      Add(member, leaders.only.view(), 1, 1, out);
      return;
    }
    // Reading the rows only once all have been asked for lets the cache fetch them together.
    struct Change {
      std::string_view row;
      int64_t rank;
      int diff;
    };
    thread_local std::vector<Change> changes;
    changes.clear();
    leaders.tree->ForEachChange(RulesOf(group), [](std::string_view row, int64_t rank, int diff) {
      PrefetchRow(row);
      changes.push_back({row, rank, diff});
    });
    for (const int sign : {-1, 1}) {
      for (const auto& [row, rank, diff] : changes) {
        if (diff == sign) Add(member, row, rank, diff, out);
      }
    }
  }

  void EmitRows(GroupId group, ChangeBuffer& out) const {
    const auto add = [&](std::string_view row, int64_t rank, int diff) {
      Add(keys_.intake(group), row, rank, diff, out);
    };
    if (const Leaders& leaders = keys_[group]; leaders.tree) {
      leaders.tree->ForEachRow(RulesOf(group), add);
    } else {
      add(leaders.only.view(), 1, 1);
    }
  }

  const TopRowsOperator& op_;
  KeyedStates<Leaders> keys_;
  // For each key that this step has touched, in order: the one row that it had before, if any.
  std::vector<HeldRow> unseated_;
};

std::unique_ptr<Stem> TopRowsOperator::MakeStem() const {
  return std::make_unique<TopRowsStem>(*this);
}

}  // namespace

std::unique_ptr<PlainOperator> MakeOperator(const TopRows& spec, const OperatorInput& input) {
  return std::make_unique<TopRowsOperator>(spec, input);
}

}  // namespace weir
