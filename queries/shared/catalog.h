// The streams and queries that exist, by name.
#pragma once

#include <absl/container/flat_hash_set.h>
#include <absl/functional/function_ref.h>

#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "queries/plan.h"
#include "queries/shared/graph.h"

namespace weir {

// Sends the rows that a member or a table has now down one path, to give a new reader the rows so
// far or to take those of a departing one back.
struct Replay {
  int diff = 1;
  std::vector<Part> path;  // The first reads those, and each other what the one before it feeds.
};

// What the catalog needs from whoever runs the steps.
class CatalogHost {
 public:
  virtual ~CatalogHost() = default;

  virtual void OnAdded(Stream& stream) = 0;
  virtual void OnDropping(const Stream& stream) = 0;
  // As TimeOfStream.
  virtual int64_t NewestTime(const StreamDefinition* stream) const = 0;
  // Runs a step that has these for its input.
  virtual void Run(std::span<const Replay> replays) = 0;
};

// Streams and queries never move. It checks no names: callers look before they add or drop.
class Catalog {
 public:
  Catalog(const StreamSettings& settings, StateKeeper& state, CatalogHost& host)
      : graph_(settings, state), host_(host) {}

  Stream& AddStream(StreamDefinition definition);
  // No query reads it.
  void DropStream(Stream& stream);
  Stream* FindStream(std::string_view name) const;
  // The streams that are tables, the oldest first.
  std::span<Stream* const> tables() const { return tables_; }

  // May throw, to refuse a query's parts before any row has reached them.
  using Check = absl::FunctionRef<void(std::span<const Part>)>;
  // Adds the query, or replaces that of the same name. Branches with no input are left out. If it
  // throws, the queries are as they were.
  Query& SetQuery(std::string name, const SelectPlan& select, Check check);
  // Lets `inspect` see a query as it would be if it were added.
  void Try(const SelectPlan& select, absl::FunctionRef<void(const Query&)> inspect);
  // No query reads it. A changing result's rows are taken back.
  void DropQuery(Query& query);
  // Keeps only its name, and takes nothing back.
  void Abandon(Query& query);
  Query* FindQuery(std::string_view name) const;
  // Its result, for another query to read. It must have a part. Throws past kMaxStages.
  Stream& ResultOf(Query& query);

  // Those for which `wanted` holds, in the order of their names.
  std::vector<Query*> QueriesWhere(absl::FunctionRef<bool(const Query&)> wanted) const;
  // Those that name the stream, or the query whose result it is.
  std::vector<Query*> QueriesOn(const Stream& stream) const;
  // The declared ones, and then the outputs of operators and the results of queries.
  void ForEachStream(absl::FunctionRef<void(Stream&)> visit) const;
  void ForEachQuery(absl::FunctionRef<void(Query&)> visit) const;
  std::vector<std::string_view> StreamNames() const;
  std::vector<std::string_view> QueryNames() const;
  size_t query_count() const { return queries_.size(); }

  Graph& graph() { return graph_; }
  const Graph& graph() const { return graph_; }
  // Rises whenever a stream or a query is added, even if its statement then fails.
  uint64_t additions() const { return additions_; }

 private:
  // Finds a query by its name without a second copy of the name.
  struct ByName {
    using is_transparent = void;
    static std::string_view NameOf(std::string_view name) { return name; }
    static std::string_view NameOf(const std::unique_ptr<Query>& query) { return query->name; }
    size_t operator()(const auto& named) const { return absl::HashOf(NameOf(named)); }
    bool operator()(const auto& a, const auto& b) const { return NameOf(a) == NameOf(b); }
  };

  // Gives the query new parts. With `takes_effect`, its results change accordingly.
  void Rewire(Query& query, const SelectPlan& select, Check check, bool takes_effect);
  void Unwire(const Query& query, const Parts& parts);
  void PlanReplays(std::span<const Part> parts, Replay& onward, std::vector<Replay>& replays) const;
  void RunReplays(std::span<const Part> taken_back, std::span<const Part> given);

  Graph graph_;
  CatalogHost& host_;
  uint64_t additions_ = 0;
  std::map<std::string, std::unique_ptr<Stream>, std::less<>> streams_;
  std::vector<Stream*> tables_;
  absl::flat_hash_set<std::unique_ptr<Query>, ByName, ByName> queries_;
};

}  // namespace weir
