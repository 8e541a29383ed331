// Things that wait for a time. Those that wait for the same one keep their order.
#pragma once

#include <absl/container/btree_map.h>

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "stems/operator.h"

namespace weir::windows {

template <typename T>
class Timers {
 public:
  void Add(int64_t time, const T& thing) {
    std::vector<T>& things = by_time_[time];
    capacity_ -= things.capacity();
    things.push_back(thing);
    capacity_ += things.capacity();
  }

  // Those that wait for `time`, before which none may wait.
  std::vector<T> Take(int64_t time) {
    if (empty() || next() != time) return {};
    std::vector<T> things = std::move(by_time_.begin()->second);
    by_time_.erase(by_time_.begin());
    capacity_ -= things.capacity();
    return things;
  }

  // These call a function with the time and the thing, in order.
  template <typename Visit>
  void ForEach(Visit visit) const {
    for (const auto& [time, things] : by_time_) {
      for (const T& thing : things) visit(time, thing);
    }
  }
  template <typename Test>
  void EraseIf(Test test) {
    for (auto at = by_time_.begin(); at != by_time_.end();) {
      std::erase_if(at->second, [&](const T& thing) { return test(at->first, thing); });
      if (at->second.empty()) {
        capacity_ -= at->second.capacity();
        at = by_time_.erase(at);
      } else {
        ++at;
      }
    }
  }

  bool empty() const { return by_time_.empty(); }
  int64_t next() const { return empty() ? kEndOfTime : by_time_.begin()->first; }
  size_t bytes() const {
    constexpr size_t kBytesPerTime = 48;
    return (by_time_.size() * kBytesPerTime) + (capacity_ * sizeof(T));
  }

 private:
  absl::btree_map<int64_t, std::vector<T>> by_time_;
  size_t capacity_ = 0;
};

}  // namespace weir::windows
