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
  std::vector<Form*> form_of_part;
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
    Form& form = *form_of_part[part];
    const auto diff = in.Read<int32_t>();
    const std::string_view query = in.ReadBytes();
    const auto result = form.results.lazy_emplace(AsKey(query), [&](const auto& make) {
      make(query, Result{std::string(query), RowBag(form.types, form.order)});
    });
    result->second.rows.Change(in.ReadBytes(), diff);
  }
  return lines;
}

std::vector<CurrentResults::Table> CurrentResults::Tables() const {
  std::map<std::vector<std::string>, Table> by_names;
  for (const auto& [description, form] : forms_) {
    Table& table = by_names[form.column_names];
    table.column_names = form.column_names;
    for (const auto& [query, result] : form.results) table.results.push_back(&result);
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
  return tables;
}

}  // namespace weir
