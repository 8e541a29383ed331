#include "stems/held/time_queue.h"

#include <algorithm>
#include <cstring>
#include <functional>
#include <utility>

#include "core/columns/packed_row.h"

namespace weir {
namespace {

// A run is not lengthened past this, so that its memory is freed soon after its rows leave.
constexpr size_t kLongRunBytes = size_t{32} << 10;

struct Header {
  int64_t time;
  int64_t note;
  IntakeId owner;
  uint32_t size;
};

TimeQueue::Item ItemAt(const char* record) {
  Header header;
  std::memcpy(&header, record, sizeof header);
  return {header.time, header.owner, {record + sizeof header, header.size}, header.note};
}

size_t RecordBytes(const TimeQueue::Item& item) { return sizeof(Header) + item.row.size(); }

// Calls visit(item, record).
void ForEachRecord(std::string_view records, auto visit) {
  while (!records.empty()) {
    const TimeQueue::Item item = ItemAt(records.data());
    visit(item, records.substr(0, RecordBytes(item)));
    records.remove_prefix(RecordBytes(item));
  }
}

// Returns the last time.
int64_t SortRecords(std::string& records) {
  thread_local std::vector<std::pair<int64_t, const char*>> order;
  order.clear();
  ForEachRecord(records, [](const TimeQueue::Item& item, std::string_view record) {
    order.emplace_back(item.time, record.data());
  });
  if (!std::ranges::is_sorted(order)) {
    std::ranges::sort(order);
    std::string sorted;
    sorted.reserve(records.size());
    for (const auto& [time, record] : order) sorted.append(record, RecordBytes(ItemAt(record)));
    records.swap(sorted);
  }
  return order.back().first;
}

}  // namespace

void TimeQueue::Push(const Item& item) {
  ByteWriter(fresh_).Write(
      Header{item.time, item.note, item.owner, static_cast<uint32_t>(item.row.size())});
  fresh_ += item.row;
}

void TimeQueue::Push(int64_t time, IntakeId owner, const Batch& rows, uint32_t row, int64_t note) {
  ByteWriter(fresh_).Write(Header{time, note, owner, 0});
  const size_t begin = fresh_.size();
  PackRow(rows.columns, row, fresh_);
  const auto size = static_cast<uint32_t>(fresh_.size() - begin);
  std::memcpy(&fresh_[begin - sizeof(Header) + offsetof(Header, size)], &size, sizeof size);
}

void TimeQueue::Seal() {
  if (fresh_.empty()) return;
  std::string records = std::exchange(fresh_, {});
  const int64_t last_time = SortRecords(records);
  if (newest_ != nullptr && newest_->records.size() + records.size() <= kLongRunBytes &&
      ItemAt(records.data()).time >= newest_time_) {
    run_bytes_ -= newest_->records.capacity();
    newest_->records += records;
    run_bytes_ += newest_->records.capacity();
  } else {
    AddRun(std::move(records));
  }
  newest_time_ = last_time;
}

void TimeQueue::AddRun(std::string records) {
  if (records.capacity() > records.size() + (records.size() / 4)) records.shrink_to_fit();
  run_bytes_ += sizeof(Run) + records.capacity();
  const int64_t time = ItemAt(records.data()).time;
  heap_.push_back({time, runs_made_++, std::make_unique<Run>(Run{std::move(records)})});
  newest_ = heap_.back().run.get();
  std::ranges::push_heap(heap_, [](const Head& a, const Head& b) { return a > b; });
}

TimeQueue::Item TimeQueue::front() const { return ItemAt(heap_.front().run->rest().data()); }

void TimeQueue::Pop() {
  Run& run = *heap_.front().run;
  run.read += RecordBytes(front());
  if (run.read == run.records.size()) {
    run_bytes_ -= sizeof(Run) + run.records.capacity();
    if (newest_ == &run) newest_ = nullptr;
    std::swap(heap_.front(), heap_.back());
    heap_.pop_back();
  } else {
    // A few rows that wait long must not pin the memory of the others.
    if (run.read > 8 * run.rest().size()) {
      run_bytes_ -= run.records.capacity();
      run.records.erase(0, std::exchange(run.read, 0)).shrink_to_fit();
      run_bytes_ += run.records.capacity();
    }
    heap_.front().time = front().time;
  }
  for (size_t parent = 0, child = 1; child < heap_.size(); parent = child, child += child + 1) {
    if (child + 1 < heap_.size() && heap_[child] > heap_[child + 1]) ++child;
    if (heap_[child] > heap_[parent]) break;
    std::swap(heap_[parent], heap_[child]);
  }
}

std::vector<const TimeQueue::Head*> TimeQueue::OldestFirst() const {
  std::vector<const Head*> heads;
  for (const Head& head : heap_) heads.push_back(&head);
  std::ranges::sort(heads, {}, &Head::number);
  return heads;
}

void TimeQueue::ForEach(absl::FunctionRef<void(const Item&)> visit) const {
  for (const Head* head : OldestFirst()) {
    ForEachRecord(head->run->rest(), [&](const Item& item, std::string_view) { visit(item); });
  }
}

void TimeQueue::Forget(std::span<const IntakeId> intakes) {
  TimeQueue kept;
  for (const Head* head : OldestFirst()) {
    ForEachRecord(head->run->rest(), [&](const Item& item, std::string_view record) {
      if (!std::ranges::binary_search(intakes, item.owner)) kept.fresh_ += record;
    });
    kept.Seal();
  }
  *this = std::move(kept);
}

size_t TimeQueue::bytes() const {
  return fresh_.size() + run_bytes_ + (heap_.capacity() * sizeof(Head));
}

void TimeQueue::Measure(std::span<size_t> bytes_by_intake) const {
  ForEach([&](const Item& item) { bytes_by_intake[item.owner] += RecordBytes(item); });
}

void TimeQueue::Save(ByteWriter& out) const {
  out.Write(uint64_t{heap_.size()});
  for (const Head* head : OldestFirst()) {
    ForEachRecord(head->run->rest(),
                  [&](const Item&, std::string_view record) { out.WriteBytes(record); });
    out.WriteBytes({});
  }
}

void TimeQueue::Load(ByteReader& in) {
  for (auto runs = in.Read<uint64_t>(); runs > 0; --runs) {
    for (auto record = in.ReadBytes(); !record.empty(); record = in.ReadBytes()) fresh_ += record;
    Seal();
  }
}

}  // namespace weir
