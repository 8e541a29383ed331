// The states of several aggregate calls, under the same numbers. See Accumulators.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include "stems/aggregates/accumulators.h"

namespace weir {

class AggregateSet {
 public:
  AggregateSet(std::span<const AggregateCall> calls, std::span<const Type> input, bool retracts) {
    for (const AggregateCall& call : calls)
      all_.push_back(Accumulators::Make(call, input, retracts));
  }

  void Resize(size_t states) {
    for (const auto& one : all_) one->Resize(states);
  }
  void Clear(StateIds states) {
    for (const auto& one : all_) one->Clear(states);
  }
  void KeepOnly(StateIds kept) {
    for (const auto& one : all_) one->KeepOnly(kept);
  }
  void Add(const Batch& input, RowIndexes rows, StateIds states, std::span<const int8_t> diffs) {
    for (const auto& one : all_) one->Add(input, rows, states, diffs);
  }
  void Merge(StateId from, StateId to) {
    for (const auto& one : all_) one->Merge(*one, {&from, 1}, {&to, 1});
  }
  // Appends a column for each call.
  void Finish(StateIds states, Arena& arena, std::vector<Vector>& columns) const {
    for (const auto& one : all_) columns.push_back(one->Finish(states, arena));
  }

  size_t bytes() const {
    size_t bytes = 0;
    for (const auto& one : all_) bytes += one->bytes();
    return bytes;
  }
  size_t BytesOf(StateId state) const {
    size_t bytes = 0;
    for (const auto& one : all_) bytes += one->BytesOf(state);
    return bytes;
  }

  void Save(StateId state, ByteWriter& out) const {
    for (const auto& one : all_) one->Save(state, out);
  }
  void Load(StateId state, ByteReader& in) {
    for (const auto& one : all_) one->Load(state, in);
  }

 private:
  std::vector<std::unique_ptr<Accumulators>> all_;
};

}  // namespace weir
