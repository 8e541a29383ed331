// Carries out statements: checks names and options, and changes the catalog and the feeds.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/answer.h"
#include "engine/feeds.h"
#include "engine/sources.h"
#include "queries/planner.h"
#include "queries/shared/catalog.h"

namespace weir {

// Used only between steps. A statement that throws has changed nothing.
class Statements : private StreamNames {
 public:
  Statements(Catalog& catalog, Sources& sources, Feeds& feeds,
             std::function<void(const Stream&)> before_drop)
      : catalog_(catalog), sources_(sources), feeds_(feeds), before_drop_(std::move(before_drop)) {}

  std::optional<Answer> Execute(std::string_view statement);

 private:
  const StreamDefinition* Find(std::string_view name) override;
  std::vector<std::string_view> List() const override;

  std::optional<Answer> Apply(CreateStream& create);
  std::optional<Answer> Apply(CreateSource& create);
  std::optional<Answer> Apply(CreateQuery& create);
  std::optional<Answer> Apply(CreateFunction& create);
  std::optional<Answer> Apply(SelectPlan& select);
  std::optional<Answer> Apply(Explain& explain);
  std::optional<Answer> Apply(Drop& drop);
  std::optional<Answer> Apply(DropFunctions& drop);

  std::optional<Answer> Register(std::string name, const SelectPlan& select);
  Answer ExplainIndexed(const Query& query);
  bool Exists(ObjectKind kind, std::string_view name);
  void RequireExists(ObjectKind kind, const Name& name);
  void RequireUnread(const Name& stream_name);
  void DropQuery(const Query& query);
  void DropStream(const Stream& stream);

  Catalog& catalog_;
  Sources& sources_;
  Feeds& feeds_;
  std::function<void(const Stream&)> before_drop_;
  Planner planner_;
  // The flags that withdraw the constant rows of queries, by their names.
  std::map<std::string, std::shared_ptr<bool>> answers_;
  size_t bare_selects_ = 0;
};

}  // namespace weir
