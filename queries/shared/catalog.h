// The streams and queries that exist, by name.
#pragma once

#include <absl/container/flat_hash_set.h>
#include <absl/container/inlined_vector.h>

#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "queries/plan.h"
#include "queries/shared/shared_plan.h"

namespace weir {

struct Stream {
  Stream(StreamDefinition definition, size_t merge_limit)
      : definition(std::move(definition)), plan(merge_limit) {}

  const StreamDefinition definition;
  SharedPlan plan;
};

struct Query {
  // A branch of its UNION ALL.
  struct Part {
    Stream* stream;
    QuerySlot slot;
  };

  std::string name;
  absl::InlinedVector<Part, 1> parts;
};

// Streams and queries never move. It checks no names: callers look before they add or drop.
class Catalog {
 public:
  explicit Catalog(size_t merge_limit) : merge_limit_(merge_limit) {}

  Stream& AddStream(StreamDefinition definition);
  // No query reads it.
  void DropStream(const Stream& stream);
  Stream* FindStream(std::string_view name);

  // Branches that read no stream are left out.
  const Query& AddQuery(std::string name, const SelectPlan& select);
  void DropQuery(const Query& query);
  const Query* FindQuery(std::string_view name) const;

  std::vector<const Query*> QueriesOn(const Stream& stream) const;
  std::vector<std::string_view> StreamNames() const;
  std::vector<std::string_view> QueryNames() const;
  size_t query_count() const { return queries_.size(); }

 private:
  // Finds a query by its name without a second copy of the name.
  struct ByName {
    using is_transparent = void;
    static std::string_view NameOf(std::string_view name) { return name; }
    static std::string_view NameOf(const std::unique_ptr<Query>& query) { return query->name; }
    size_t operator()(const auto& named) const { return absl::HashOf(NameOf(named)); }
    bool operator()(const auto& a, const auto& b) const { return NameOf(a) == NameOf(b); }
  };

  size_t merge_limit_;
  std::map<std::string, std::unique_ptr<Stream>, std::less<>> streams_;
  absl::flat_hash_set<std::unique_ptr<Query>, ByName, ByName> queries_;
};

}  // namespace weir
