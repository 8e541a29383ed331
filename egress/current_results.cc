#include "egress/current_results.h"

#include <algorithm>
#include <cstring>
#include <map>

#include "core/columns/packed_row.h"

namespace weir {
namespace {

enum class Record : uint8_t {
  kLines,   // The text.
  kPart,    // Its number and its description, ahead of its first change.
  kChange,  // The part's number, the diff, the query and the packed row.
};

void Describe(const ResultBatch::Part& part, std::string& description) {
  ByteWriter out(description);
  out.Write(static_cast<uint32_t>(part.column_names.size()));
  for (const std::string& name : part.column_names) out.WriteBytes(name);
  out.Write(static_cast<uint32_t>(part.rows.columns.size()));
  for (const Vector& column : part.rows.columns) out.Write(column.type().id);
  for (const SortKey& key : part.order) {
    out.Write(key.column);
    out.Write(key.descending);
    out.Write(key.nulls_first);
  }
}

absl::string_view AsKey(std::string_view bytes) { return {bytes.data(), bytes.size()}; }

}  // namespace

void ChangeWriter::WriteLines(std::string_view lines) {
  if (lines.empty()) return;
  ByteWriter out(out_);
  out.Write(Record::kLines);
  out.WriteBytes(lines);
}

void ChangeWriter::WriteChange(const ResultBatch::Result& result) {
  const ResultBatch::Part& part = batch_.parts[result.part];
  ByteWriter out(out_);
  if (!described_[result.part]) {
    described_[result.part] = true;
    scratch_.clear();
    Describe(part, scratch_);
    out.Write(Record::kPart);
    out.Write(result.part);
    out.WriteBytes(scratch_);
  }
  scratch_.clear();
  PackRow(part.rows.columns, result.row, scratch_);
  out.Write(Record::kChange);
  out.Write(result.part);
  out.Write(result.diff);
  out.WriteBytes(result.query);
  out.WriteBytes(scratch_);
}

CurrentResults::Form::Form(std::string_view description) {
  ByteReader in(description);
  column_names.resize(in.Read<uint32_t>());
  for (std::string& name : column_names) name = in.ReadBytes();
  types.resize(in.Read<uint32_t>());
  for (TypeId& type : types) type = in.Read<TypeId>();
  while (!in.empty()) order.push_back({in.Read<uint32_t>(), in.Read<bool>(), in.Read<bool>()});
}

std::string CurrentResults::Apply(std::string_view encoded) {
  std::string lines;
  std::vector<const Form*> form_of_part;
  const std::scoped_lock lock(mutex_);
  size_t bytes = bytes_;
  for (ByteReader in(encoded); !in.empty();) {
    const auto record = in.Read<Record>();
    if (record == Record::kLines) {
      lines += in.ReadBytes();
      continue;
    }
    const auto part = in.Read<uint32_t>();
    if (record == Record::kPart) {
      const std::string_view description = in.ReadBytes();
      form_of_part.resize(std::max<size_t>(form_of_part.size(), part + 1));
      form_of_part[part] = &forms_.try_emplace(AsKey(description), description).first->second;
      continue;
    }
    const auto diff = in.Read<int32_t>();
    RowBag& rows = RowsOf(in.ReadBytes(), *form_of_part[part]);
    bytes -= rows.bytes();
    rows.Change(in.ReadBytes(), diff);
    bytes += rows.bytes();
  }
  bytes_ = bytes;
  if (!form_of_part.empty()) ++version_;
  return lines;
}

RowBag& CurrentResults::RowsOf(std::string_view query, const Form& form) {
  std::vector<FormResult>& results = results_[AsKey(query)];
  const auto found = std::ranges::find(results, &form, &FormResult::form);
  if (found != results.end()) return found->rows;
  results.push_back({{std::string(query), RowBag(form.types, form.order)}, &form});
  return results.back().rows;
}

void CurrentResults::Forget(std::string_view query) {
  bytes_ -= BytesOf(query);
  const std::scoped_lock lock(mutex_);
  results_.erase(AsKey(query));
  ++version_;
}

size_t CurrentResults::BytesOf(std::string_view query) const {
  const std::scoped_lock lock(mutex_);
  const auto found = results_.find(AsKey(query));
  if (found == results_.end()) return 0;
  size_t bytes = 0;
  for (const Result& result : found->second) bytes += result.rows.bytes();
  return bytes;
}

void CurrentResults::Read(absl::FunctionRef<void(std::span<const Table>)> read) const {
  const std::scoped_lock lock(mutex_);
  std::map<std::vector<std::string>, Table> by_names;
  for (const auto& [query, results] : results_) {
    for (const FormResult& result : results) {
      Table& table = by_names[result.form->column_names];
      table.column_names = result.form->column_names;
      table.results.push_back(&result);
    }
  }
  const auto by_name = [](const Result* a, const Result* b) {
    return strverscmp(a->query.c_str(), b->query.c_str()) < 0;
  };
  std::vector<Table> tables;
  for (auto& [names, table] : by_names) {
    std::ranges::sort(table.results, by_name);
    tables.push_back(std::move(table));
  }
  std::ranges::sort(tables, by_name, [](const Table& table) { return table.results.front(); });
  read(tables);
}

}  // namespace weir
