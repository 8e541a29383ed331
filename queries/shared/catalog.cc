#include "queries/shared/catalog.h"

#include <algorithm>

namespace weir {

Stream& Catalog::AddStream(StreamDefinition definition) {
  const std::string name = definition.name;
  return *(streams_[name] = std::make_unique<Stream>(std::move(definition), merge_limit_));
}

void Catalog::DropStream(const Stream& stream) {
  streams_.erase(streams_.find(stream.definition.name));
}

Stream* Catalog::FindStream(std::string_view name) {
  const auto found = streams_.find(name);
  return found == streams_.end() ? nullptr : found->second.get();
}

const Query& Catalog::AddQuery(std::string name, const SelectPlan& select) {
  auto query = std::make_unique<Query>(std::move(name));
  for (const Branch& branch : select.branches) {
    if (branch.stream == nullptr) continue;
    Stream* stream = FindStream(branch.stream->name);
    query->parts.push_back({stream, stream->plan.Add(query->name, select.column_names, branch)});
  }
  return **queries_.insert(std::move(query)).first;
}

void Catalog::DropQuery(const Query& query) {
  for (const Query::Part& part : query.parts) part.stream->plan.Drop(part.slot);
  queries_.erase(queries_.find(std::string_view(query.name)));
}

const Query* Catalog::FindQuery(std::string_view name) const {
  const auto found = queries_.find(name);
  return found == queries_.end() ? nullptr : found->get();
}

std::vector<const Query*> Catalog::QueriesOn(const Stream& stream) const {
  std::vector<const Query*> readers;
  for (const auto& query : queries_) {
    if (std::ranges::count(query->parts, &stream, &Query::Part::stream) > 0)
      readers.push_back(query.get());
  }
  std::ranges::sort(readers, {}, &Query::name);
  return readers;
}

std::vector<std::string_view> Catalog::StreamNames() const {
  std::vector<std::string_view> names;
  names.reserve(streams_.size());
  for (const auto& [name, stream] : streams_) names.emplace_back(name);
  return names;
}

std::vector<std::string_view> Catalog::QueryNames() const {
  std::vector<std::string_view> names;
  names.reserve(queries_.size());
  for (const auto& query : queries_) names.emplace_back(query->name);
  return names;
}

}  // namespace weir
