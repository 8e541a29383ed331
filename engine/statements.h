// Carries out statements: checks names and options, and changes the catalog and the feeds.
#pragma once

#include <cstddef>

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "engine/answer.h"
#include "engine/dataflow.h"
#include "engine/feeds.h"
#include "engine/journal.h"
#include "engine/sources.h"
#include "engine/table_writer.h"
#include "queries/planner.h"
#include "queries/shared/catalog.h"

namespace weir {

// Used only between steps. A statement that throws has changed nothing.
class Statements : private StreamNames {
 public:
  Statements(Dataflow& flow, Sources& sources, Feeds& feeds, TableWriter& tables)
      : flow_(flow), catalog_(flow.catalog()), sources_(sources), feeds_(feeds), tables_(tables) {}

  // Adds it to `change`, unless that is null.
  std::optional<Answer> Execute(std::string_view statement, CatalogChange* change);
  // Leaves the catalog as executing it did.
  void Redo(const CatalogChange::Statement& statement);
  void Redo(const TableChange& change);
  // Stops a query and those that read it, frees their state and reports them. Their names remain.
  void Fail(const std::string& name, std::string_view reason);

  std::optional<std::string> NoticeOfUnboundedState() const;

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

  std::optional<Answer> Register(Name name, const SelectPlan& select);
  Answer ExplainIndexed(const Query& query);
  bool Exists(ObjectKind kind, std::string_view name);
  void RequireExists(ObjectKind kind, const Name& name);
  void RequireUnread(const Name& name, const Drop& drop);
  void RequireNoEndlessWait(const Stream& stream) const;
  std::vector<std::string> ReadersOf(const Stream* stream) const;
  void DropQuery(std::string_view name);
  void DropStream(Stream& stream);
  void Retire(const Query& query);

  Dataflow& flow_;
  Catalog& catalog_;
  Sources& sources_;
  Feeds& feeds_;
  TableWriter& tables_;

  Planner planner_;
  // The flags that withdraw the constant rows of queries, by their names.
  std::map<std::string, std::shared_ptr<bool>> answers_;
  size_t bare_selects_ = 0;
  bool redoing_refusal_ = false;
};

}  // namespace weir
