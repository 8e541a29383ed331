// Rows that wait for a time. They leave by time, and then in the order in which they came.
//
// The rows of a step are sorted into a run, which is one block of memory, and runs are merged as
// rows leave. Rows that come in order only lengthen the last run, and cost a copy and nothing more.
#pragma once

#include <absl/functional/function_ref.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/bytes.h"
#include "stems/operator.h"

namespace weir {

class TimeQueue {
 public:
  // `row` is valid until the next Pop or Seal.
  struct Item {
    int64_t time = 0;
    IntakeId owner = 0;
    std::string_view row;
    int64_t note = 0;  // The holder's.
  };

  // What is pushed is not seen until Seal, which must come before the end of the step.
  void Push(const Item& item);
  void Push(int64_t time, IntakeId owner, const Batch& rows, uint32_t row, int64_t note = 0);
  void Seal();

  // The time of the first item, or kEndOfTime.
  int64_t due() const { return heap_.empty() ? kEndOfTime : heap_.front().time; }
  // The first watermark that is past it.
  int64_t due_past() const { return due() == kEndOfTime ? kEndOfTime : due() + 1; }
  Item front() const;
  void Pop();

  // In no useful order, but the same one after Save and Load.
  void ForEach(absl::FunctionRef<void(const Item&)> visit) const;

  // These serve the methods of Stem that have the same names.
  void Forget(std::span<const IntakeId> intakes);
  size_t bytes() const;
  void Measure(std::span<size_t> bytes_by_intake) const;
  void Save(ByteWriter& out) const;
  void Load(ByteReader& in);

 private:
  struct Run {
    std::string_view rest() const { return std::string_view(records).substr(read); }

    std::string records;  // Each is a header and a row.
    size_t read = 0;
  };
  struct Head {
    // Whether its first item leaves later.
    bool operator>(const Head& other) const {
      return time != other.time ? time > other.time : number > other.number;
    }

    int64_t time = 0;
    uint64_t number = 0;
    std::unique_ptr<Run> run;
  };

  std::vector<const Head*> OldestFirst() const;
  void AddRun(std::string records);

  std::string fresh_;  // Records that are not sealed.
  std::vector<Head> heap_;
  Run* newest_ = nullptr;    // Null once it is used up.
  int64_t newest_time_ = 0;  // Of its last record.
  uint64_t runs_made_ = 0;
  size_t run_bytes_ = 0;
};

}  // namespace weir
