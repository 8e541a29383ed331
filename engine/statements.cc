#include "engine/statements.h"

#include <absl/cleanup/cleanup.h>
#include <fmt/core.h>

#include <algorithm>
#include <variant>

#include "engine/stream_options.h"
#include "queries/shared/explain.h"
#include "queries/shared/function_catalog.h"

namespace weir {
namespace {

Error AlreadyExists(ObjectKind kind, std::string_view name, Place place) {
  return Error(kind == ObjectKind::kSource ? sqlstate::kDuplicateObject
                                           : sqlstate::kDuplicateRelation,
               fmt::format("{} \"{}\" already exists", KindName(kind), name))
      .At(place);
}

}  // namespace

std::optional<Answer> Statements::Execute(std::string_view statement) {
  Plan plan = planner_.PlanStatement(statement, *this);
  return std::visit([this](auto& specific) { return Apply(specific); }, plan);
}

const StreamDefinition* Statements::Find(std::string_view name) {
  const Stream* stream = catalog_.FindStream(name);
  if (stream == nullptr && Exists(ObjectKind::kQuery, name)) {
    throw Error(sqlstate::kNotSupported,
                fmt::format("\"{}\" is a query, and reading a query is not supported", name))
        .Hint("repeat its SELECT in a WITH item");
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
  if (Exists(ObjectKind::kStream, stream.name)) {
    if (create.if_not_exists) return std::nullopt;
    throw AlreadyExists(ObjectKind::kStream, stream.name, create.place)
        .Hint("declare a stream once, before any statement that reads it");
  }
  if (Exists(ObjectKind::kQuery, stream.name))
    throw AlreadyExists(ObjectKind::kQuery, stream.name, create.place);
  sources_.ApplyOverrides(stream.name, stream.options);
  CheckStreamOptions(stream);
  const Stream& added = catalog_.AddStream(std::move(stream));
  planner_.functions().AddUser(ObjectKind::kStream, added.definition.name, create.calls);
  return std::nullopt;
}

std::optional<Answer> Statements::Apply(CreateSource& create) {
  const std::string& name = create.name.text;
  if (Exists(ObjectKind::kSource, name)) {
    if (create.if_not_exists) return std::nullopt;
    throw AlreadyExists(ObjectKind::kSource, name, create.name.place);
  }
  try {
    sources_.Declare(name, *catalog_.FindStream(create.stream->name), create.options);
  } catch (const Error& error) {
    throw error.At(create.name.place);
  }
  return std::nullopt;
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
  if (Exists(ObjectKind::kStream, name.text))
    throw AlreadyExists(ObjectKind::kStream, name.text, name.place);
  if (!create.or_replace && Exists(ObjectKind::kQuery, name.text)) {
    if (create.if_not_exists) return std::nullopt;
    throw AlreadyExists(ObjectKind::kQuery, name.text, name.place)
        .Hint("use CREATE OR REPLACE QUERY to change it");
  }
  return Register(std::move(create.name.text), create.select);
}

std::optional<Answer> Statements::Apply(CreateFunction& create) {
  planner_.functions().Create(std::move(create));
  return std::nullopt;
}

std::optional<Answer> Statements::Apply(SelectPlan& select) {
  std::string name;
  while (Exists(ObjectKind::kQuery, name = fmt::format("select#{}", ++bare_selects_))) {
  }
  return Register(std::move(name), select);
}

std::optional<Answer> Statements::Register(std::string name, const SelectPlan& select) {
  std::optional<Answer> answer = Answer::OfConstantRows(name, select);
  if (const Query* replaced = catalog_.FindQuery(name)) DropQuery(*replaced);
  if (answer) answers_[name] = answer->withdrawn_flag();
  const Query& query = catalog_.AddQuery(std::move(name), select);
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
  // No statement can give a query the empty name.
  const Query& query = catalog_.AddQuery("", std::get<SelectPlan>(explain.target));
  const absl::Cleanup drop = [&] { catalog_.DropQuery(query); };
  return ExplainIndexed(query);
}

Answer Statements::ExplainIndexed(const Query& query) {
  for (const Query::Part& part : query.parts) feeds_.Maintain(*part.stream);
  return Answer::OfPlan(ExplainQuery(query));
}

std::optional<Answer> Statements::Apply(Drop& drop) {
  for (const Name& name : drop.names) {
    if (!drop.if_exists) RequireExists(drop.kind, name);
    if (drop.kind == ObjectKind::kStream && !drop.cascade) RequireUnread(name);
  }
  for (const Name& name : drop.names) {
    if (!Exists(drop.kind, name.text)) continue;
    switch (drop.kind) {
      case ObjectKind::kQuery:
        DropQuery(*catalog_.FindQuery(name.text));
        break;
      case ObjectKind::kSource:
        sources_.Drop(name.text);
        break;
      case ObjectKind::kStream:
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

void Statements::DropQuery(const Query& query) {
  if (const auto answer = answers_.extract(query.name)) *answer.mapped() = true;
  planner_.functions().RemoveUser(query.name);
  catalog_.DropQuery(query);
}

void Statements::DropStream(const Stream& stream) {
  for (const Query* query : catalog_.QueriesOn(stream)) DropQuery(*query);
  sources_.DropAllOf(stream);
  before_drop_(stream);
  planner_.functions().RemoveUser(stream.definition.name);
  catalog_.DropStream(stream);
}

bool Statements::Exists(ObjectKind kind, std::string_view name) {
  if (kind == ObjectKind::kStream) return catalog_.FindStream(name) != nullptr;
  return kind == ObjectKind::kSource ? sources_.Exists(name) : catalog_.FindQuery(name) != nullptr;
}

void Statements::RequireExists(ObjectKind kind, const Name& name) {
  if (Exists(kind, name.text)) return;
  std::vector<std::string_view> known;
  if (kind == ObjectKind::kSource) {
    known = sources_.Names();
  } else {
    known = kind == ObjectKind::kStream ? catalog_.StreamNames() : catalog_.QueryNames();
  }
  throw Error(
      kind == ObjectKind::kSource ? sqlstate::kUndefinedObject : sqlstate::kUndefinedRelation,
      fmt::format("{} \"{}\" does not exist", KindName(kind), name.text))
      .At(name.place)
      .Hint(DidYouMean(name.text, known));
}

void Statements::RequireUnread(const Name& stream_name) {
  const Stream* stream = catalog_.FindStream(stream_name.text);
  if (stream == nullptr) return;
  const auto refuse = [&](ObjectKind kind, std::string_view name) {
    return Error(sqlstate::kDependentObjects, fmt::format("{} \"{}\" depends on stream \"{}\"",
                                                          KindName(kind), name, stream_name.text))
        .At(stream_name.place)
        .Hint("add CASCADE to drop what depends on it too");
  };
  if (stream->plan.filters().size() > 0)
    throw refuse(ObjectKind::kQuery, catalog_.QueriesOn(*stream).front()->name);
  if (const auto names = sources_.Names(stream); !names.empty())
    throw refuse(ObjectKind::kSource, names.front());
}

}  // namespace weir
