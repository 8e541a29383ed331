#include "egress/encoder.h"

#include "egress/current_results.h"

namespace weir {
namespace {

// Layouts outlive their queries, so the cache is emptied when it has this many.
constexpr size_t kMaxLayouts = size_t{1} << 20;

}  // namespace

void Encoder::Encode(const ResultBatch& batch, std::string& out, absl::FunctionRef<void()> flush) {
  if (printer_.held() == nullptr) return EncodeLines(batch, out, flush);

  ChangeWriter writer(batch, out);
  const auto flush_if_large = [&] {
    if (out.size() < kFlushBytes) return;
    flush();
    writer.StartOver();
  };
  const auto write_lines = [&] {
    writer.WriteLines(lines_);
    lines_.clear();
    flush_if_large();
  };
  EncodeLines(batch, lines_, write_lines);
  write_lines();
  for (const ResultBatch::Result& result : batch.results) {
    if (!batch.parts[result.part].changes) continue;
    writer.WriteChange(result);
    flush_if_large();
  }
}

void Encoder::EncodeLines(const ResultBatch& batch, std::string& out,
                          absl::FunctionRef<void()> flush) {
  if (layouts_.size() > kMaxLayouts) layouts_.clear();
  parts_.clear();
  for (const ResultBatch::Part& part : batch.parts) {
    const bool held = part.changes && printer_.held() != nullptr;
    parts_.push_back({held ? nullptr : &LayoutOf(part.column_names)});
  }

  for (const ResultBatch::Result& result : batch.results) {
    PartState& state = parts_[result.part];
    if (state.layout == nullptr) continue;
    printer_.AppendStart(result.query, result.diff, out);
    if (state.row == result.row) {
      out.append(out, state.begin, state.size);
    } else {
      state.row = result.row;
      state.begin = out.size();
      const std::vector<Vector>& columns = batch.parts[result.part].rows.columns;
      printer_.AppendCells(
          *state.layout, [&](uint32_t column) { return columns[column].GetDatum(result.row); },
          out);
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
