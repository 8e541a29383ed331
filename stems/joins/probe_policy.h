// Learns which input of a join to probe next: the one after which the least work has remained.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <random>
#include <vector>

namespace weir {

// These change no result.
struct ProbeSettings {
  std::optional<uint64_t> random_seed;  // With one, every choice is random.
  // Unless it is empty, inputs are probed in this order as far as equalities link them, and then
  // the others. It is there to measure what adapting gains.
  std::vector<uint32_t> fixed_order;
};

// Chooses among the ways on from one point of a route. Work is counted in rows, to the end of the
// route, so it takes in the fan-out of a probe and what that leads to, and needs no clock.
//
// Old observations fade, and about a thirtieth of the work goes to trying the other ways. A way
// never gets more rows than it has been observed on, so a lucky sample misleads only briefly.
class ProbePolicy {
 public:
  struct Choice {
    uint32_t way = 0;
    uint32_t rows = 0;  // That should go this way, before it is asked again.
    bool explores = false;
  };

  explicit ProbePolicy(size_t ways) : records_(ways) {}

  // For up to `rows` rows.
  Choice Choose(uint32_t rows);
  Choice ChooseAtRandom(uint32_t rows, std::minstd_rand& random) const;
  void Observe(const Choice& choice, uint64_t work);

 private:
  struct Record {
    float cost = 0;  // For each row. 0 until it has been tried, so that it soon is.
    float rows = 0;  // The weight of the evidence.
  };

  std::vector<Record> records_;
  float credit_ = 0;  // The work that may be spent on exploring.
  uint32_t last_explored_ = 0;
};

}  // namespace weir
