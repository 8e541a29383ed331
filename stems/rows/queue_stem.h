// A SteM whose whole state is rows that wait for the watermark.
#pragma once

#include "stems/held/time_queue.h"
#include "stems/operator.h"

namespace weir {

class QueueStem : public Stem {
 public:
  int64_t due() const final { return queue_.due(); }
  void Forget(std::span<const IntakeId> intakes) final { queue_.Forget(intakes); }
  size_t bytes() const final { return queue_.bytes(); }
  void Measure(std::span<size_t> bytes_by_intake) const final { queue_.Measure(bytes_by_intake); }
  void Save(ByteWriter& out) const final { queue_.Save(out); }
  void Load(ByteReader& in) final { queue_.Load(in); }

 protected:
  TimeQueue& queue() { return queue_; }
  const TimeQueue& queue() const { return queue_; }

 private:
  TimeQueue queue_;
};

}  // namespace weir
