#include "engine/statements.h"

#include <absl/cleanup/cleanup.h>
#include <fmt/core.h>

#include <algorithm>
#include <variant>

#include "core/printable.h"
#include "engine/live_rules.h"
#include "engine/stream_options.h"
#include "queries/shared/explain.h"
#include "queries/shared/function_catalog.h"
#include "queries/shared/upstream.h"

namespace weir {
namespace {

Error AlreadyExists(ObjectKind kind, std::string_view name, Place place) {
  return Error(kind == ObjectKind::kSource ? sqlstate::kDuplicateObject
                                           : sqlstate::kDuplicateRelation,
               fmt::format("{} \"{}\" already exists", KindName(kind), name))
      .At(place);
}

bool IsAboutSources(const Plan& plan) {
  const auto* drop = std::get_if<Drop>(&plan);
  return std::holds_alternative<CreateSource>(plan) ||
         (drop != nullptr && drop->kind == ObjectKind::kSource);
}

// Of the first operation that waits on time.
std::optional<Place> PlaceOfWait(std::span<const Branch> branches) {
  for (const Branch& branch : branches) {
    if (!branch.operation) continue;
    if (const auto place = PlaceOfWait(branch.operation->branches)) return place;
    if (branch.operation->clock) return branch.operation->place;
  }
  return std::nullopt;
}

// For DROP TABLE of a stream, and the reverse. `stream` may be null.
void RefuseOtherKind(ObjectKind kind, const Name& name, const Stream* stream) {
  if (stream == nullptr || kind != (stream->table ? ObjectKind::kStream : ObjectKind::kTable))
    return;
  throw Error(sqlstate::kWrongObjectType,
              fmt::format("\"{}\" is not a {}", name.text, KindName(kind)))
      .At(name.place)
      .Hint(stream->table ? "use DROP TABLE" : "use DROP STREAM");
}

Error CannotRun(std::string_view query, const Error& reason) {
  return Error(reason.code(), fmt::format("query \"{}\" cannot run: {}", query, reason.what()))
      .Hint(reason.hint());
}

}  // namespace

std::optional<Answer> Statements::Execute(std::string_view statement, CatalogChange* change) {
  const uint64_t additions = catalog_.additions();
  try {
    Plan plan = planner_.PlanStatement(statement, *this);
    const auto apply = [&]<typename Specific>(Specific& specific) -> std::optional<Answer> {
      if constexpr (std::is_same_v<Specific, Modification>) {
        tables_.Write(specific, statement, change);
        return std::nullopt;
      } else {
        return Apply(specific);
      }
    };
    std::optional<Answer> answer = std::visit(apply, plan);
    if (change != nullptr && !IsAboutSources(plan) && !std::holds_alternative<Modification>(plan))
      change->statements.push_back({std::string(statement)});
    return answer;
  } catch (const Error&) {
    if (change != nullptr && catalog_.additions() != additions)
      change->statements.push_back({std::string(statement), true});
    throw;
  }
}

void Statements::Redo(const CatalogChange::Statement& statement) {
  redoing_refusal_ = statement.refused;
  const absl::Cleanup done = [this] { redoing_refusal_ = false; };
  try {
    Execute(statement.text, nullptr);
  } catch (const Error&) {
    if (!statement.refused) throw;
  }
}

void Statements::Redo(const TableChange& change) {
  tables_.Redo(std::get<Modification>(planner_.PlanStatement(change.statement, *this)),
               change.clock);
}

void Statements::Fail(const std::string& name, std::string_view reason) {
  Query& query = *catalog_.FindQuery(name);
  if (query.parts.empty()) return;
  std::string description;
  AppendPrintable(fmt::format("query \"{}\" has failed: {}", name, reason), description);
  flow_.ReportFailure(name, std::move(description));
  for (const std::string& reader : ReadersOf(query.result.get()))
    Fail(reader, fmt::format("it reads query \"{}\"", name));
  catalog_.Abandon(query);
}

std::optional<std::string> Statements::NoticeOfUnboundedState() const {
  if (catalog_.graph().stages() == 0) return std::nullopt;
  const std::vector<Query*> queries = catalog_.QueriesWhere(
      [&](const Query& query) { return HasUnboundedState(query.parts, feeds_); });
  if (queries.empty()) return std::nullopt;
  std::string notice;
  AppendPrintable(
      fmt::format(
          "the state of query \"{}\"{} has no bound; a window, or a condition such as "
          "ts > now() - interval '1 day', would give it one",
          queries.front()->name,
          queries.size() > 1 ? fmt::format(" and {} more", WithCommas(queries.size() - 1)) : ""),
      notice);
  return notice;
}

const StreamDefinition* Statements::Find(std::string_view name) {
  const Stream* stream = catalog_.FindStream(name);
  if (Query* query = stream == nullptr ? catalog_.FindQuery(name) : nullptr) {
    if (answers_.contains(query->name)) {
      throw Error(sqlstate::kNotSupported,
                  fmt::format("query \"{}\" has constant rows, which only it can give", name))
          .Hint("repeat its SELECT in a WITH item");
    }
    if (query->parts.empty()) {
      throw Error(sqlstate::kNotInPrerequisiteState, fmt::format("query \"{}\" has failed", name))
          .Hint("create it again with CREATE OR REPLACE QUERY");
    }
    stream = &catalog_.ResultOf(*query);
  }
  if (stream == nullptr) stream = sources_.InferStream(name);
  return stream == nullptr ? nullptr : &stream->definition;
}

std::vector<std::string_view> Statements::List() const {
  std::vector<std::string_view> names = catalog_.StreamNames();
  for (const std::string_view name : sources_.InputNames()) {
    if (std::ranges::count(names, name) == 0) names.push_back(name);
  }
  return names;
}

std::optional<Answer> Statements::Apply(CreateStream& create) {
  StreamDefinition& stream = create.definition;
  if (const Stream* other = catalog_.FindStream(stream.name)) {
    if (create.if_not_exists) return std::nullopt;
    throw AlreadyExists(KindOf(other->definition), stream.name, create.place)
        .Hint(fmt::format("declare a {} once, before any statement that reads it",
                          KindName(KindOf(stream))));
  }
  if (Exists(ObjectKind::kQuery, stream.name))
    throw AlreadyExists(ObjectKind::kQuery, stream.name, create.place);
  sources_.ApplyOverrides(stream.name, stream.options);
  CheckStreamOptions(stream);
  const Stream& added = catalog_.AddStream(std::move(stream));
  planner_.functions().AddUser(KindOf(added.definition), added.definition.name, create.calls);
  return std::nullopt;
}

std::optional<Answer> Statements::Apply(CreateSource& create) {
  const std::string& name = create.name.text;
  if (Exists(ObjectKind::kSource, name)) {
    if (create.if_not_exists) return std::nullopt;
    throw AlreadyExists(ObjectKind::kSource, name, create.name.place);
  }
  if (create.stream->is_query) {
    throw Error(sqlstate::kWrongObjectType,
                fmt::format("\"{}\" is a query, not a stream", create.stream->name))
        .At(create.name.place);
  }
  Stream& stream = *catalog_.FindStream(create.stream->name);
  try {
    if (stream.ended) {
      throw Error(sqlstate::kNotInPrerequisiteState,
                  fmt::format("the input of stream \"{}\" has ended", create.stream->name));
    }
    sources_.Declare(name, stream, create.options);
    absl::Cleanup undo = [&] { sources_.Drop(name); };
    RequireNoEndlessWait(stream);
    std::move(undo).Cancel();
  } catch (const Error& error) {
    throw error.At(create.name.place);
  }
  return std::nullopt;
}

void Statements::RequireNoEndlessWait(const Stream& stream) const {
  if (catalog_.graph().stages() == 0 || !feeds_.IsLive(stream)) return;
  const auto refusal_of = [&](const Query& query) {
    return RefuseEndlessWait(query.parts, catalog_.graph(), feeds_);
  };
  const std::vector<Query*> refused =
      catalog_.QueriesWhere([&](const Query& query) { return refusal_of(query).has_value(); });
  if (!refused.empty()) throw CannotRun(refused.front()->name, *refusal_of(*refused.front()));
}

std::optional<Answer> Statements::Apply(CreateQuery& create) {
  for (const Option& option : create.options) {
    throw Error(sqlstate::kNotSupported,
                fmt::format("option \"{}\" of a query is not supported", option.key))
        .At(option.place)
        .Hint(
            "a query reads the rows that arrive after it is created, and its results are printed");
  }
  const Name& name = create.name;
  if (const Stream* stream = catalog_.FindStream(name.text))
    throw AlreadyExists(KindOf(stream->definition), name.text, name.place);
  if (!create.or_replace && Exists(ObjectKind::kQuery, name.text)) {
    if (create.if_not_exists) return std::nullopt;
    throw AlreadyExists(ObjectKind::kQuery, name.text, name.place)
        .Hint("use CREATE OR REPLACE QUERY to change it");
  }
  return Register(std::move(create.name), create.select);
}

std::optional<Answer> Statements::Apply(CreateFunction& create) {
  planner_.functions().Create(std::move(create));
  return std::nullopt;
}

std::optional<Answer> Statements::Apply(SelectPlan& select) {
  std::string name;
  while (Exists(ObjectKind::kQuery, name = fmt::format("select#{}", ++bare_selects_))) {
  }
  return Register({std::move(name)}, select);
}

std::optional<Answer> Statements::Register(Name name, const SelectPlan& select) {
  std::optional<Answer> answer = Answer::OfConstantRows(name.text, select);
  const auto check = [&](std::span<const Part> parts) {
    // What it was refused for may have been a source, which is not there now.
    if (redoing_refusal_) throw Error(sqlstate::kNotSupported, "it was refused before");
    if (const std::optional<Error> refusal = RefuseEndlessWait(parts, catalog_.graph(), feeds_))
      throw CannotRun(name.text, *refusal).At(PlaceOfWait(select.branches));
  };
  const Query& query = [&]() -> const Query& {
    try {
      return catalog_.SetQuery(name.text, select, check);
    } catch (const Error& error) {
      throw error.At(name.place);
    }
  }();
  Retire(query);
  if (answer) answers_[query.name] = answer->withdrawn_flag();
  // A query that reads no stream has given its whole answer already.
  if (!query.parts.empty()) {
    planner_.functions().AddUser(ObjectKind::kQuery, query.name, select.calls);
  }
  return answer;
}

std::optional<Answer> Statements::Apply(Explain& explain) {
  if (const Name* name = std::get_if<Name>(&explain.target)) {
    RequireExists(ObjectKind::kQuery, *name);
    return ExplainIndexed(*catalog_.FindQuery(name->text));
  }
  std::optional<Answer> answer;
  catalog_.Try(std::get<SelectPlan>(explain.target),
               [&](const Query& query) { answer = ExplainIndexed(query); });
  return answer;
}

Answer Statements::ExplainIndexed(const Query& query) {
  WalkUpstream(query.parts, Reach::kOwnPlan,
               [&](const Part& part, bool /*first*/) { flow_.Maintain(*part.stream); });
  return Answer::OfPlan(ExplainQuery(query));
}

std::optional<Answer> Statements::Apply(Drop& drop) {
  for (const Name& name : drop.names) {
    RefuseOtherKind(drop.kind, name, catalog_.FindStream(name.text));
    if (!drop.if_exists) RequireExists(drop.kind, name);
    if (!drop.cascade && Exists(drop.kind, name.text)) RequireUnread(name, drop);
  }
  for (const Name& name : drop.names) {
    if (!Exists(drop.kind, name.text)) continue;
    switch (drop.kind) {
      case ObjectKind::kQuery:
        DropQuery(name.text);
        break;
      case ObjectKind::kSource:
        sources_.Drop(name.text);
        break;
      case ObjectKind::kStream:
      case ObjectKind::kTable:
        DropStream(*catalog_.FindStream(name.text));
        break;
      case ObjectKind::kFunction:  // These come as DropFunctions.
        break;
    }
  }
  return std::nullopt;
}

std::optional<Answer> Statements::Apply(DropFunctions& drop) {
  planner_.functions().Drop(drop);
  return std::nullopt;
}

std::vector<std::string> Statements::ReadersOf(const Stream* stream) const {
  std::vector<std::string> names;
  if (stream == nullptr) return names;
  for (const Query* query : catalog_.QueriesOn(*stream)) names.push_back(query->name);
  return names;
}

void Statements::DropQuery(std::string_view name) {
  Query* query = catalog_.FindQuery(name);
  if (query == nullptr) return;  // It read another that has been dropped.
  for (const std::string& reader : ReadersOf(query->result.get())) DropQuery(reader);
  Retire(*query);
  catalog_.DropQuery(*query);
}

// Forgets what the query's last plan left outside the catalog.
void Statements::Retire(const Query& query) {
  if (const auto answer = answers_.extract(query.name)) *answer.mapped() = true;
  planner_.functions().RemoveUser(query.name);
}

void Statements::DropStream(Stream& stream) {
  for (const std::string& reader : ReadersOf(&stream)) DropQuery(reader);
  sources_.DropAllOf(stream);

  planner_.functions().RemoveUser(stream.definition.name);
  catalog_.DropStream(stream);
}

bool Statements::Exists(ObjectKind kind, std::string_view name) {
  if (kind == ObjectKind::kStream || kind == ObjectKind::kTable) {
    const Stream* stream = catalog_.FindStream(name);
    return stream != nullptr && KindOf(stream->definition) == kind;
  }
  return kind == ObjectKind::kSource ? sources_.Exists(name) : catalog_.FindQuery(name) != nullptr;
}

void Statements::RequireExists(ObjectKind kind, const Name& name) {
  if (Exists(kind, name.text)) return;
  std::vector<std::string_view> known;
  if (kind == ObjectKind::kSource) {
    known = sources_.Names();
  } else {
    known = kind == ObjectKind::kQuery ? catalog_.QueryNames() : catalog_.StreamNames();
  }
  throw Error(
      kind == ObjectKind::kSource ? sqlstate::kUndefinedObject : sqlstate::kUndefinedRelation,
      fmt::format("{} \"{}\" does not exist", KindName(kind), name.text))
      .At(name.place)
      .Hint(DidYouMean(name.text, known));
}

void Statements::RequireUnread(const Name& name, const Drop& drop) {
  const auto refuse = [&](ObjectKind kind, std::string_view dependent) {
    return Error(sqlstate::kDependentObjects,
                 fmt::format("{} \"{}\" depends on {} \"{}\"", KindName(kind), dependent,
                             KindName(drop.kind), name.text))
        .At(name.place)
        .Hint("add CASCADE to drop what depends on it too");
  };
  if (drop.kind == ObjectKind::kQuery) {
    for (const std::string& reader : ReadersOf(catalog_.FindQuery(name.text)->result.get())) {
      if (std::ranges::count(drop.names, reader, &Name::text) == 0)
        throw refuse(ObjectKind::kQuery, reader);
    }
  } else if (drop.kind != ObjectKind::kSource) {
    const Stream* stream = catalog_.FindStream(name.text);
    if (const auto readers = ReadersOf(stream); !readers.empty())
      throw refuse(ObjectKind::kQuery, readers.front());
    if (const auto sources = sources_.Names(stream); !sources.empty())
      throw refuse(ObjectKind::kSource, sources.front());
  }
}

}  // namespace weir
