#include "queries/planner.h"

#include <array>
#include <utility>

#include "queries/bind/builder.h"
#include "queries/bind/overloads.h"
#include "queries/bind/select/select_binder.h"
#include "queries/bind/sql_functions.h"
#include "queries/bind/streams.h"
#include "queries/bind/tables/modification_binder.h"
#include "queries/bind/tables/table_columns.h"
#include "queries/parse/cursor.h"
#include "queries/parse/grammar.h"
#include "queries/parse/refusals.h"
#include "queries/parse/shape_cache.h"
#include "queries/shared/function_catalog.h"

namespace weir {
namespace {

// Reads the head of one statement, and hands its column list or its SELECT to PostgreSQL's grammar.
class StatementPlanner {
 public:
  StatementPlanner(const Tokens& tokens, ShapeCache& shapes, Overloads& overloads,
                   StreamNames& streams, const FunctionCatalog& functions)
      : cursor_(tokens),
        shapes_(shapes),
        overloads_(overloads),
        streams_(streams),
        functions_(functions) {}

  Plan PlanStatement() {
    Plan plan = PlanAny();
    cursor_.ExpectEnd();
    return plan;
  }

 private:
  Plan PlanAny() {
    if (std::optional<CreateQuery> query = PlanCreateQuery()) return std::move(*query);
    if (AtSelect()) return PlanSelect();
    if (cursor_.Accept({"create", "stream"})) return PlanCreateStream(ObjectKind::kStream);
    if (cursor_.Accept({"create", "table"})) return PlanCreateStream(ObjectKind::kTable);
    if (cursor_.Accept({"create", "source"})) return PlanCreateSource();
    if (cursor_.Accept({"drop", "stream"})) return PlanDrop(ObjectKind::kStream);
    if (cursor_.Accept({"drop", "table"})) return PlanDrop(ObjectKind::kTable);
    if (cursor_.Accept({"drop", "source"})) return PlanDrop(ObjectKind::kSource);
    if (cursor_.Accept({"drop", "query"})) return PlanDrop(ObjectKind::kQuery);
    if (cursor_.Accept({"create", "function"}) ||
        cursor_.Accept({"create", "or", "replace", "function"})) {
      Builder builder(ReadWhole(), overloads_, functions_);
      return BindCreateFunction(ParseCreateFunction(builder.tokens()), builder);
    }
    if (cursor_.Accept({"drop", "function"})) {
      const Tokens& tokens = ReadWhole();
      return BindDropFunctions(ParseDropFunctions(tokens), tokens);
    }
    if (cursor_.Accept({"explain"})) return PlanExplain();
    if (std::optional<Modification> modification =
            ModificationBinder(cursor_, shapes_, overloads_, streams_, functions_).Bind())
      return std::move(*modification);
    throw NotA("CREATE, DROP, EXPLAIN, SELECT, INSERT, UPDATE, DELETE or TRUNCATE");
  }

  std::optional<CreateQuery> PlanCreateQuery() {
    CreateQuery query{.or_replace = cursor_.Accept({"create", "or", "replace", "query"})};
    if (!query.or_replace && !cursor_.Accept({"create", "query"})) return std::nullopt;
    const Place condition = Here();
    query.if_not_exists = cursor_.Accept({"if", "not", "exists"});
    if (query.or_replace && query.if_not_exists) {
      throw Error(sqlstate::kSyntax, "OR REPLACE and IF NOT EXISTS contradict each other")
          .At(condition)
          .Hint("keep one of them");
    }
    query.name = cursor_.ReadName();
    query.options = cursor_.ReadOptions();
    cursor_.Expect("as");
    query.select = PlanSelect();
    return query;
  }

  SelectPlan PlanSelect() {
    if (!AtSelect()) throw NotA("SELECT");
    const Tokens tokens = cursor_.ReadRest();
    const std::shared_ptr<const syntax::Select> select = shapes_.Parse(tokens);
    Builder builder(tokens, overloads_, functions_);
    try {
      SelectPlan plan = SelectBinder(builder, streams_).Bind(*select);
      plan.calls = builder.Calls();
      return plan;
    } catch (const Error& error) {
      throw error.At(tokens.place(0));
    }
  }

  CreateStream PlanCreateStream(ObjectKind kind) {
    CreateStream stream{.if_not_exists = cursor_.Accept({"if", "not", "exists"})};
    Name name = cursor_.ReadName();
    stream.place = name.place;
    stream.definition.name = std::move(name.text);
    if (kind == ObjectKind::kTable && cursor_.tokens().Is(cursor_.position(), "as"))
      throw Unsupported("CREATE TABLE AS", Here(), "CREATE QUERY name AS SELECT keeps a result");
    const Tokens columns = cursor_.ReadBracketed();
    Builder builder(columns, overloads_, functions_);
    if (kind == ObjectKind::kTable) {
      BindTableElements(ParseTableElements(columns), builder, streams_, stream.definition);
    } else {
      BindColumns(ParseColumns(columns), builder, streams_, stream.definition);
    }
    stream.calls = builder.Calls();
    stream.definition.options = cursor_.ReadOptions();
    return stream;
  }

  CreateSource PlanCreateSource() {
    CreateSource source{.if_not_exists = cursor_.Accept({"if", "not", "exists"})};
    source.name = cursor_.ReadName();
    cursor_.Expect("for");
    const Name stream = cursor_.ReadName();
    source.options = cursor_.ReadOptions();
    cursor_.ExpectEnd();
    source.stream = &FindStream(streams_, stream.text, stream.place);
    return source;
  }

  Drop PlanDrop(ObjectKind kind) {
    Drop drop{.kind = kind, .if_exists = cursor_.Accept({"if", "exists"})};
    do {
      drop.names.push_back(cursor_.ReadName());
    } while (cursor_.Accept({","}));
    drop.cascade = !cursor_.Accept({"restrict"}) && cursor_.Accept({"cascade"});
    return drop;
  }

  Explain PlanExplain() {
    const Tokens& tokens = cursor_.tokens();
    const TokenIndex word = cursor_.position() + (tokens.Is(cursor_.position(), "(") ? 1 : 0);
    if (tokens.IsAny(word, {"analyze", "analyse", "verbose", "format", "costs"}) &&
        word + 1 < tokens.size()) {
      throw Unsupported("EXPLAIN with options", tokens.place(word), "use plain EXPLAIN");
    }
    if (std::optional<CreateQuery> query = PlanCreateQuery()) return {std::move(query->select)};
    if (AtSelect()) return {PlanSelect()};
    if (cursor_.position() + 1 < tokens.size() && !cursor_.Accept({"query"})) {
      throw cursor_.Expected("SELECT, CREATE QUERY or the name of a query");
    }
    return {cursor_.ReadName()};
  }

  // For a statement that is in PostgreSQL's grammar from its first word.
  const Tokens& ReadWhole() {
    cursor_.ReadRest();
    return cursor_.tokens();
  }

  bool AtSelect() const { return cursor_.tokens().BeginsSelect(cursor_.position()); }
  Place Here() const { return cursor_.tokens().place(cursor_.position()); }
  Error NotA(std::string_view expected) const {
    return RefuseStatement(cursor_.tokens(), cursor_.position())
        .value_or(cursor_.Expected(expected));
  }

  Cursor cursor_;
  ShapeCache& shapes_;
  Overloads& overloads_;
  StreamNames& streams_;
  const FunctionCatalog& functions_;
};

}  // namespace

struct Planner::Memory {
  std::vector<Token> tokens;
  ShapeCache shapes;
  Overloads overloads;
};

Planner::Planner()
    : memory_(std::make_unique<Memory>()), functions_(std::make_unique<FunctionCatalog>()) {}
Planner::~Planner() = default;

Plan Planner::PlanStatement(std::string_view statement, StreamNames& streams) {
  const Tokens tokens = Tokens::Scan(statement, memory_->tokens);
  return StatementPlanner(tokens, memory_->shapes, memory_->overloads, streams, *functions_)
      .PlanStatement();
}

}  // namespace weir
