// A join whose members may share an intake, whatever their filters, columns, bounds and starts.
#pragma once

#include <cstdint>
#include <vector>

#include "stems/operator.h"

namespace weir {

// The probes that rows arriving at one port have made of another, at one place in their routes.
struct ProbeCount {
  // What the choice of routes takes a probe and a match to cost.
  uint64_t cost() const { return probes + matches; }

  uint32_t arrival = 0;
  uint32_t place = 0;  // From 0.
  uint32_t port = 0;
  uint64_t probes = 0;
  uint64_t matches = 0;
};

class JoinOperator : public Operator {
 public:
  // Appends a column to an input that does not retract, and to the output. It is NULL in the rows
  // that came before.
  virtual void AddColumn(uint32_t port, Type type) = 0;
  virtual void DropMember(MemberId member) = 0;
  // Whether members of an intake may differ in their starts. The output then has steps to go by.
  virtual bool mixes_starts() const { return true; }

  // Of all members, since the process began. In order of arrival, place and port.
  virtual std::vector<ProbeCount> CountProbes() const { return {}; }
};

}  // namespace weir
