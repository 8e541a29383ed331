// What links the inputs of an inner join: the indexes that each needs, and the probes that can
// follow one another.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "stems/joins/join_specs.h"
#include "stems/joins/join_stem.h"

namespace weir {

using PortSet = uint64_t;  // A bit for each input.
constexpr PortSet SetOf(uint32_t port) { return PortSet{1} << port; }

// One probe, by combinations that have a row of some inputs already.
struct Hop {
  uint32_t port = 0;
  uint32_t index = 0;
  std::vector<JoinColumn> key;  // Where a combination has the value for each column of the index.
  // Columns of `port` that the index leaves out, and what each must equal.
  std::vector<std::pair<uint32_t, JoinColumn>> checks;
};

class JoinGraph {
 public:
  explicit JoinGraph(const InnerJoin& spec);

  uint32_t ports() const { return layouts_.size(); }
  PortSet all() const { return ~PortSet{0} >> (64 - ports()); }
  const JoinStem::Layout& layout(uint32_t port) const { return layouts_[port]; }
  void AddColumn(uint32_t port, Type type) { layouts_[port].types.push_back(type); }

  // Sets `rows` to those that can join at all, going by their own values.
  void SelectJoinable(const Changes& changes, std::vector<uint32_t>& rows) const;
  // At least one, unless `joined` is all. None ignores an equality that another route could use.
  std::vector<Hop> HopsFrom(PortSet joined) const;

 private:
  // The equalities among one set of inputs, which one index of each serves.
  struct Edge {
    PortSet ports = 0;
    std::vector<std::vector<JoinColumn>> equalities;
    std::vector<uint32_t> index_of_port;
  };

  void AddEquality(const std::vector<JoinColumn>& columns);
  void AddIndexes(Edge& edge);
  // The inputs that edges lead to from `ports`, and those themselves.
  PortSet Reach(PortSet ports) const;
  Hop MakeHop(PortSet joined, uint32_t port, const Edge* by) const;

  uint32_t keys_;
  std::vector<JoinStem::Layout> layouts_;
  std::vector<Edge> edges_;
  // By port: the columns that must not be NULL, and the pairs that must be equal.
  std::vector<std::vector<uint32_t>> needed_;
  std::vector<std::vector<std::pair<uint32_t, uint32_t>>> twins_;
};

// How far apart the times of a combination's rows can be, going by all bounds together.
class TimeGaps {
 public:
  TimeGaps() = default;
  bool operator==(const TimeGaps&) const = default;
  TimeGaps(uint32_t ports, std::span<const TimeBound> bounds);

  // The times that a row of `to` can have, beside one of `from` at `time`.
  TimeRange RangeOf(uint32_t to, uint32_t from, int64_t time) const {
    return {ShiftTime(time, Negate(most(to, from))), ShiftTime(time, most(from, to))};
  }
  // As JoinStem::Retention has it.
  int64_t RetentionOf(uint32_t port) const;

 private:
  static int64_t Negate(int64_t micros) {
    return micros == kBeginningOfTime ? kEndOfTime : -micros;
  }
  int64_t most(uint32_t from, uint32_t to) const { return most_[(from * ports_) + to]; }
  void Limit(uint32_t from, uint32_t to, int64_t micros);

  uint32_t ports_ = 0;
  std::vector<int64_t> most_;
};

}  // namespace weir
