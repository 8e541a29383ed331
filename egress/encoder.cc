#include "egress/encoder.h"

namespace weir {
namespace {

constexpr size_t kFlushBytes = size_t{4} << 20;
// Layouts outlive their queries, so the cache is emptied when it has this many.
constexpr size_t kMaxLayouts = size_t{1} << 20;

}  // namespace

void Encoder::Encode(const ResultBatch& batch, std::string& out, absl::FunctionRef<void()> flush) {
  if (layouts_.size() > kMaxLayouts) layouts_.clear();
  parts_.clear();
  for (const ResultBatch::Part& part : batch.parts)
    parts_.push_back({&LayoutOf(part.column_names)});

  for (const ResultBatch::Result& result : batch.results) {
    printer_.AppendStart(result.query, out);
    PartState& state = parts_[result.part];
    if (state.row == result.row) {
      out.append(out, state.begin, state.size);
    } else {
      state.row = result.row;
      state.begin = out.size();
      const std::vector<Vector>& columns = batch.parts[result.part].rows.columns;
      for (const Printer::Layout::Cell& cell : state.layout->cells) {
        out += cell.prefix;
        printer_.AppendValue(columns[cell.column].GetDatum(result.row), out);
      }
      out += state.layout->suffix;
      state.size = out.size() - state.begin;
    }
    if (out.size() >= kFlushBytes) {
      flush();
      for (PartState& part : parts_) part.row = PartState::kNoRow;
    }
  }
}

const Printer::Layout& Encoder::LayoutOf(std::span<const std::string> column_names) {
  joined_names_.clear();
  for (const std::string& name : column_names) joined_names_.append(name).push_back('\0');
  const auto [layout, is_new] = layouts_.try_emplace(joined_names_);
  if (is_new) layout->second = printer_.LayOut(column_names);
  return layout->second;
}

}  // namespace weir
