#include "eddy/index/filing.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace weir {
namespace {

// An atom that passes more rows than this is not worth a level.
constexpr float kUselessRate = 0.6F;
// Each branch costs every row a probe, so an entry joins the most popular one that is no more than
// this many times worse than its best.
constexpr float kTolerance = 8;
// The sides of a box that are this narrow are all as good, since the next level takes another.
constexpr float kNarrowSide = 0.02F;
// Where ranges would leave a row more candidates than this, equalities go first. They cost no
// copies, and ranges often mean more beneath them: a price is high for its symbol.
constexpr double kCrowded = 8;
constexpr float kMaxChargeToGoFirst = 0.01F;
// Below the root, a branch needs this many entries to beat checking them.
constexpr size_t kMinBranchEntries = 4;
constexpr size_t kMaxCopies = 27;
constexpr size_t kCopiesOfRange = 3;

size_t CopiesFor(const FilterNode& atom, Access access) {
  if (access == Access::kLiterals) return 1;
  return atom.ranges().size() *
         (access == Access::kCells && atom.ranges().size() == 1 ? kCopiesOfRange : 1);
}

}  // namespace

// The planning of one node.
class FilingPlanner::Node {
 public:
  Node(std::span<const Entry> entries, PassCounter& counter) : entries_(entries) {
    first_choice_.reserve(entries.size() + 1);
    for (const Entry& entry : entries) {
      constexpr ptrdiff_t kAhead = 8;
      if (&entries.back() - &entry >= kAhead) Prefetch((&entry)[kAhead]);
      first_choice_.push_back(choices_.size());
      for (uint32_t rest = entry.unused; rest != 0; rest &= rest - 1)
        AddChoice(entry, std::countr_zero(rest), counter);
    }
    first_choice_.push_back(choices_.size());
  }

  // Turns counts into rates, with the help of `totals`, to which it adds its own.
  void Rate(decltype(totals_)& totals, size_t depth) {
    for (Option& option : options_) {
      Totals& all = totals[{depth, option.term, option.access}];
      all.passed += option.totals.passed;
      all.tried += option.totals.tried;
      option.totals = all;
    }
    for (Choice& choice : choices_) {
      Option& option = options_[choice.option];
      const double prior = PassRate(option.totals.passed, option.totals.tried, choice.rate);
      choice.rate = static_cast<float>(PassRate(choice.passed, option.tried, prior));
      option.merit -= std::log(choice.rate);
    }
  }

  // An indexed expression is computed for every row, however few reach this node. Its entries pay
  // for that as if they let more rows pass, and so avoid an expression that few others use.
  void Charge(const Sample& sample, double reach) {
    for (Option& option : options_)
      option.charge = static_cast<float>(sample.CostPerUse(option.term) / reach);
  }

  std::vector<Filing> File(bool is_root, std::vector<Entry>& unfiled) const {
    std::vector<Filing> filings;
    filings.reserve(options_.size());
    for (const Option& option : options_) filings.push_back({option.access, option.term});
    for (size_t i = 0; i < entries_.size(); ++i) {
      const Choice* choice = Choose(
          std::span(choices_).subspan(first_choice_[i], first_choice_[i + 1] - first_choice_[i]));
      if (choice == nullptr) {
        unfiled.push_back(entries_[i]);
        continue;
      }
      Entry below = entries_[i];
      below.unused &= ~(1U << choice->atom);
      below.copies = choice->copies;
      filings[choice->option].members.push_back({below, below.atoms[choice->atom], choice->rate});
    }
    std::erase_if(filings, [&](const Filing& filing) {
      if (filing.members.size() >= (is_root ? 1 : kMinBranchEntries)) return false;
      for (const Filing::Member& member : filing.members) unfiled.push_back(member.entry);
      return true;
    });
    return filings;
  }

 private:
  // A branch that the node could have.
  struct Option {
    Access access;
    TermId term;
    uint32_t tried = 0;
    uint32_t entries = 0;
    Totals totals;
    double merit = 0;
    float charge = 0;
  };
  // A way to file one entry.
  struct Choice {
    float rate;  // A guess, until Rate.
    uint32_t passed;
    uint16_t option;
    uint8_t atom;
    uint8_t copies;
  };

  [[gnu::always_inline]] static void Prefetch(const Entry& entry) {
    for (uint32_t rest = entry.unused; rest != 0; rest &= rest - 1)
      __builtin_prefetch(entry.atoms[std::countr_zero(rest)]);
  }

  void AddChoice(const Entry& entry, int position, PassCounter& counter) {
    const FilterNode& atom = *entry.atoms[position];
    const Access access = AccessFor(atom);
    const size_t copies = entry.copies * CopiesFor(atom, access);
    if (entry.copies > 1 && copies > kMaxCopies) return;

    const auto [known, is_new] = option_numbers_.try_emplace(
        (uint64_t{atom.term} << 8) | static_cast<uint8_t>(access), options_.size());
    if (is_new) options_.push_back({access, atom.term});
    Option& option = options_[known->second];
    const PassCounter::Count count = counter.Of(atom);
    option.tried = count.tried;
    ++option.entries;
    option.totals.passed += count.passed;
    option.totals.tried += count.tried;
    choices_.push_back({static_cast<float>(GuessPassRate(atom)), count.passed, known->second,
                        static_cast<uint8_t>(position),
                        static_cast<uint8_t>(std::min(copies, kMaxCopies + 1))});
  }

  bool IsEquality(const Choice& choice) const {
    return options_[choice.option].access == Access::kHash;
  }

  float Cost(const Choice& choice) const { return choice.rate + options_[choice.option].charge; }

  bool IsCrowded(std::span<const Choice> choices) const {
    const Choice* best = nullptr;
    double rate = 1;
    for (const Choice& choice : choices) {
      if (IsEquality(choice)) continue;
      rate *= choice.rate;
      if (best == nullptr || choice.rate < best->rate) best = &choice;
    }
    return best != nullptr && rate * options_[best->option].entries > kCrowded;
  }

  const Choice* Choose(std::span<const Choice> choices) const {
    const auto useful_equality = [&](const Choice& choice) {
      return IsEquality(choice) && Cost(choice) < kUselessRate &&
             options_[choice.option].charge < kMaxChargeToGoFirst;
    };
    const bool equality_first = std::ranges::any_of(choices, useful_equality) && IsCrowded(choices);
    const auto allowed = [&](const Choice& choice) {
      return !equality_first || IsEquality(choice);
    };

    float limit = kUselessRate;
    for (const Choice& choice : choices) {
      if (allowed(choice)) limit = std::min(limit, Cost(choice) * kTolerance);
    }
    const bool is_box =
        std::ranges::count_if(choices, [&](const Choice& choice) {
          return options_[choice.option].access == Access::kCells && choice.rate < kNarrowSide;
        }) > 1;
    const Choice* chosen = nullptr;
    for (const Choice& choice : choices) {
      if (!allowed(choice) ||
          Cost(choice) > (is_box && !IsEquality(choice) ? std::max(limit, kNarrowSide) : limit))
        continue;
      if (chosen == nullptr || options_[choice.option].merit > options_[chosen->option].merit)
        chosen = &choice;
    }
    return chosen;
  }

  std::span<const Entry> entries_;
  std::vector<Option> options_;
  absl::flat_hash_map<uint64_t, uint16_t> option_numbers_;
  std::vector<Choice> choices_;
  std::vector<uint32_t> first_choice_;  // For each entry, and one past the last.
};

std::vector<Filing> FilingPlanner::Plan(std::span<const Entry> entries, PassCounter& counter,
                                        size_t depth, double reach, std::vector<Entry>& unfiled) {
  Node node(entries, counter);
  node.Rate(totals_, depth);
  node.Charge(counter.sample(), reach);
  return node.File(depth == 0, unfiled);
}

}  // namespace weir
