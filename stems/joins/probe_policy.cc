#include "stems/joins/probe_policy.h"

#include <algorithm>

namespace weir {
namespace {

constexpr uint32_t kTrialRows = 8;
// An observation loses about two thirds of its weight while so many rows pass.
constexpr float kMemoryRows = 1024;
constexpr float kExploringShare = 1.0F / 32;
// What a probe costs however few its rows, as a number of rows.
constexpr float kCallWork = 16;

}  // namespace

ProbePolicy::Choice ProbePolicy::Choose(uint32_t rows) {
  if (records_.size() == 1) return {0, rows};
  const auto best = static_cast<uint32_t>(std::ranges::min_element(records_, {}, &Record::cost) -
                                          records_.begin());
  uint32_t other = (last_explored_ + 1) % records_.size();
  if (other == best) other = (other + 1) % records_.size();
  if (credit_ >= kCallWork + (records_[other].cost * kTrialRows)) {
    last_explored_ = other;
    return {other, std::min(rows, kTrialRows), true};
  }
  return {best, std::min(rows, std::max(kTrialRows, static_cast<uint32_t>(records_[best].rows)))};
}

ProbePolicy::Choice ProbePolicy::ChooseAtRandom(uint32_t rows, std::minstd_rand& random) const {
  return {static_cast<uint32_t>(random() % records_.size()),
          static_cast<uint32_t>(1 + (random() % rows))};
}

void ProbePolicy::Observe(const Choice& choice, uint64_t work) {
  const auto rows = static_cast<float>(choice.rows);
  const auto spent = static_cast<float>(work);
  for (Record& record : records_) record.rows *= kMemoryRows / (kMemoryRows + rows);
  Record& record = records_[choice.way];
  record.cost = ((record.cost * record.rows) + spent) / (record.rows + rows);
  record.rows += rows;
  credit_ += choice.explores ? -(spent + kCallWork) : spent * kExploringShare;
}

}  // namespace weir
