#include "stems/joins/join_graph.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "core/types/codec.h"
#include "core/types/datetime.h"

namespace weir {
namespace {

// The first of `columns` that is of one of `ports`.
JoinColumn ColumnIn(PortSet ports, std::span<const JoinColumn> columns) {
  return *std::ranges::find_if(columns,
                               [&](JoinColumn one) { return (SetOf(one.port) & ports) != 0; });
}

std::vector<uint32_t> FirstColumns(uint32_t count) {
  std::vector<uint32_t> columns(count);
  std::iota(columns.begin(), columns.end(), 0);
  return columns;
}

}  // namespace

JoinGraph::JoinGraph(const InnerJoin& spec)
    : keys_(spec.inputs.front().keys),
      needed_(spec.inputs.size(), FirstColumns(keys_)),
      twins_(spec.inputs.size()) {
  for (const OperatorInput& input : spec.inputs)
    layouts_.push_back({.types = input.types, .retracts = input.retracts});
  for (const TimeBound& bound : spec.bounds) {
    for (const JoinColumn time : {bound.from, bound.to}) layouts_[time.port].time = time.column;
  }
  for (const std::vector<JoinColumn>& columns : spec.equalities) AddEquality(columns);
  // Where edges do not lead everywhere, any input may have to be probed by the keys alone.
  if (Reach(SetOf(0)) != all()) {
    for (JoinStem::Layout& layout : layouts_) layout.indexes.push_back(FirstColumns(keys_));
  }
  for (Edge& edge : edges_) AddIndexes(edge);
}

void JoinGraph::AddEquality(const std::vector<JoinColumn>& columns) {
  PortSet ports = 0;
  for (const JoinColumn one : columns) {
    needed_[one.port].push_back(one.column);
    if ((ports & SetOf(one.port)) != 0)
      twins_[one.port].emplace_back(ColumnIn(SetOf(one.port), columns).column, one.column);
    ports |= SetOf(one.port);
  }
  if (std::popcount(ports) < 2) return;
  auto edge = std::ranges::find(edges_, ports, &Edge::ports);
  if (edge == edges_.end()) edge = edges_.insert(edge, Edge{ports});
  edge->equalities.push_back(columns);
}

void JoinGraph::AddIndexes(Edge& edge) {
  edge.index_of_port.resize(ports());
  for (uint32_t port = 0; port < ports(); ++port) {
    if ((edge.ports & SetOf(port)) == 0) continue;
    edge.index_of_port[port] = layouts_[port].indexes.size();
    std::vector<uint32_t>& index = layouts_[port].indexes.emplace_back(FirstColumns(keys_));
    for (const auto& columns : edge.equalities)
      index.push_back(ColumnIn(SetOf(port), columns).column);
  }
}

PortSet JoinGraph::Reach(PortSet ports) const {
  for (PortSet before = 0; std::exchange(before, ports) != ports;) {
    for (const Edge& edge : edges_) {
      if ((edge.ports & ports) != 0) ports |= edge.ports;
    }
  }
  return ports;
}

void JoinGraph::SelectJoinable(const Changes& changes, std::vector<uint32_t>& rows) const {
  const std::vector<Vector>& columns = changes.rows.columns;
  rows.resize(changes.rows.size);
  std::iota(rows.begin(), rows.end(), 0);
  for (const uint32_t column : needed_[changes.port]) {
    std::erase_if(rows, [values = columns[column]](uint32_t row) {
      return values.state(row) != RowState::kValue;
    });
  }
  if (const std::optional<uint32_t> time = layouts_[changes.port].time) {
    std::erase_if(rows, [times = columns[*time]](uint32_t row) {
      return times.state(row) != RowState::kValue || !IsFinite(Timestamp{times.Get<int64_t>(row)});
    });
  }
  for (const auto& twins : twins_[changes.port]) {
    std::erase_if(rows, [&](uint32_t row) {
      return Compare(columns[twins.first].GetDatum(row), columns[twins.second].GetDatum(row)) != 0;
    });
  }
}

std::vector<Hop> JoinGraph::HopsFrom(PortSet joined) const {
  const PortSet reached = Reach(joined);
  std::vector<Hop> hops;
  for (uint32_t port = 0; port < ports(); ++port) {
    if ((joined & SetOf(port)) != 0) continue;
    if ((reached & SetOf(port)) == 0) hops.push_back(MakeHop(joined, port, nullptr));
    for (const Edge& edge : edges_) {
      if ((edge.ports & SetOf(port)) != 0 && (edge.ports & joined) != 0)
        hops.push_back(MakeHop(joined, port, &edge));
    }
  }
  return hops;
}

Hop JoinGraph::MakeHop(PortSet joined, uint32_t port, const Edge* by) const {
  Hop hop = {port, by != nullptr ? by->index_of_port[port] : 0};
  for (uint32_t key = 0; key < keys_; ++key)
    hop.key.push_back({static_cast<uint32_t>(std::countr_zero(joined)), key});
  for (const Edge& edge : edges_) {
    if ((edge.ports & SetOf(port)) == 0 || (edge.ports & joined) == 0) continue;
    for (const auto& columns : edge.equalities) {
      if (&edge == by) {
        hop.key.push_back(ColumnIn(joined, columns));
      } else {
        hop.checks.emplace_back(ColumnIn(SetOf(port), columns).column, ColumnIn(joined, columns));
      }
    }
  }
  return hop;
}

// The shortest paths, by Floyd and Warshall.
TimeGaps::TimeGaps(uint32_t ports, std::span<const TimeBound> bounds)
    : ports_(ports), most_(size_t{ports} * ports, kEndOfTime) {
  for (const TimeBound& bound : bounds) {
    Limit(bound.from.port, bound.to.port, bound.high);
    Limit(bound.to.port, bound.from.port, Negate(bound.low));
  }
  for (uint32_t via = 0; via < ports; ++via) {
    for (uint32_t from = 0; from < ports; ++from) {
      for (uint32_t to = 0; to < ports; ++to) {
        if (from != to && most(from, via) != kEndOfTime && most(via, to) != kEndOfTime)
          Limit(from, to, ShiftTime(most(from, via), most(via, to)));
      }
    }
  }
}

void TimeGaps::Limit(uint32_t from, uint32_t to, int64_t micros) {
  most_[(from * ports_) + to] = std::min(most(from, to), micros);
}

int64_t TimeGaps::RetentionOf(uint32_t port) const {
  int64_t retention = kBeginningOfTime;
  for (uint32_t other = 0; other < ports_; ++other) {
    if (other != port) retention = std::max(retention, most(port, other));
  }
  return retention;
}

}  // namespace weir
