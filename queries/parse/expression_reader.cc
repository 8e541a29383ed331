#include "queries/parse/expression_reader.h"

#include <algorithm>
#include <limits>
#include <utility>

#include "queries/parse/refusals.h"

namespace weir {
namespace {

using syntax::Expr;
using Kind = Expr::Kind;

// What one value of an enumeration of PostgreSQL's means.
struct Variety {
  std::string_view text;
  Kind kind;
  bool negated = false;
};

constexpr Variety kVarieties[] = {
    {"AEXPR_OP", Kind::kOperator},
    {"AND_EXPR", Kind::kAnd},
    {"OR_EXPR", Kind::kOr},
    {"NOT_EXPR", Kind::kNot},
    {"AEXPR_IN", Kind::kIn},
    {"AEXPR_LIKE", Kind::kOperator},
    {"AEXPR_ILIKE", Kind::kOperator},
    {"AEXPR_SIMILAR", Kind::kOperator},
    {"AEXPR_OP_ANY", Kind::kAny},
    {"AEXPR_OP_ALL", Kind::kAll},
    {"AEXPR_DISTINCT", Kind::kIsDistinct},
    {"AEXPR_NOT_DISTINCT", Kind::kIsDistinct, true},
    {"AEXPR_NULLIF", Kind::kNullIf},
    {"AEXPR_BETWEEN", Kind::kBetween},
    {"AEXPR_NOT_BETWEEN", Kind::kBetween, true},
    {"AEXPR_BETWEEN_SYM", Kind::kBetweenSymmetric},
    {"AEXPR_NOT_BETWEEN_SYM", Kind::kBetweenSymmetric, true},
    {"IS_NULL", Kind::kIsNull},
    {"IS_NOT_NULL", Kind::kIsNull, true},
    {"IS_TRUE", Kind::kIsTrue},
    {"IS_NOT_TRUE", Kind::kIsTrue, true},
    {"IS_FALSE", Kind::kIsFalse},
    {"IS_NOT_FALSE", Kind::kIsFalse, true},
    {"IS_UNKNOWN", Kind::kIsUnknown},
    {"IS_NOT_UNKNOWN", Kind::kIsUnknown, true},
};

// An unknown value stays unread.
void ReadVariety(const Node& node, std::string_view field, Expr& expr) {
  const Node& value = node.Get(field);
  const auto* variety = std::ranges::find(kVarieties, value.text, &Variety::text);
  value.read = variety != std::end(kVarieties);
  if (!value.read) return;
  expr.kind = variety->kind;
  expr.negated = variety->negated;
}

Expr Integer(int32_t value, TokenIndex token) {
  return {.kind = Kind::kInteger, .token = token, .name = std::to_string(value)};
}

}  // namespace

Expr ExpressionReader::ReadExpr(const Node& wrapped) {
  struct Reader {
    std::string_view type;
    void (ExpressionReader::*read)(const Node&, Expr&);
  };
  static constexpr Reader kReaders[] = {
      {"A_Const", &ExpressionReader::ReadConstant},
      {"ColumnRef", &ExpressionReader::ReadColumn},
      {"ParamRef", &ExpressionReader::ReadParameter},
      {"A_Expr", &ExpressionReader::ReadOperator},
      {"BoolExpr", &ExpressionReader::ReadConnective},
      {"FuncCall", &ExpressionReader::ReadCall},
      {"GroupingFunc", &ExpressionReader::ReadGrouping},
      {"SQLValueFunction", &ExpressionReader::ReadValueFunction},
      {"NamedArgExpr", &ExpressionReader::ReadNamedArgument},
      {"TypeCast", &ExpressionReader::ReadCast},
      {"NullTest", &ExpressionReader::ReadNullTest},
      {"BooleanTest", &ExpressionReader::ReadBooleanTest},
      {"CaseExpr", &ExpressionReader::ReadCase},
      {"CoalesceExpr", &ExpressionReader::ReadCoalesce},
      {"MinMaxExpr", &ExpressionReader::ReadExtreme},
      {"A_ArrayExpr", &ExpressionReader::ReadArray},
      {"RowExpr", &ExpressionReader::ReadRow},
      {"A_Indirection", &ExpressionReader::ReadSubscripts},
      {"SubLink", &ExpressionReader::ReadSubquery},
  };
  const Node& node = wrapped.Unwrap();
  const auto* reader = std::ranges::find(kReaders, node.key, &Reader::type);
  if (reader == std::end(kReaders)) throw Refusal(node);
  Expr expr{.token = node.FirstToken()};
  (this->*reader->read)(node, expr);
  return expr;
}

void ExpressionReader::ReadExprs(const Node* list, std::vector<Expr>& out) {
  if (list == nullptr) return;
  out.reserve(out.size() + list->CountChildren());
  for (const Node& item : *list) out.push_back(ReadExpr(item));
}

std::optional<Expr> ExpressionReader::ReadOptional(const Node* wrapped) {
  if (wrapped == nullptr) return std::nullopt;
  return ReadExpr(*wrapped);
}

syntax::TypeName ExpressionReader::ReadType(const Node& node) {
  syntax::TypeName type{.token = node.token,
                        .name = std::string(ReadCatalogName(node.Get("names"), node.token))};
  node.Find("typemod");  // Not filled in until analysis.
  ReadExprs(node.Find("typmods"), type.modifiers);
  if (const Node* bounds = node.Find("arrayBounds")) {
    if (bounds->CountChildren() > 1) {
      throw Unsupported("an array of arrays", tokens_.place(node.token), "use jsonb");
    }
    bounds->Ignore();  // As PostgreSQL does.
    type.array = true;
  }
  return type;
}

std::string_view ExpressionReader::ReadString(const Node& wrapped) const {
  return Expect(wrapped.Unwrap(), "String").Text("sval");
}

const Node& ExpressionReader::Expect(const Node& node, std::string_view type) const {
  if (node.key != type) throw Refusal(node);
  return node;  // NOLINT(bugprone-return-const-ref-from-parameter): nodes live in the tree
}

Error ExpressionReader::Refusal(const Node& node) const { return Refuse(node, tree_, tokens_); }

std::string_view ExpressionReader::ReadCatalogName(const Node& list, TokenIndex token) const {
  std::string_view name;
  for (const Node& part : list) {
    if (!name.empty() && name != "pg_catalog") {
      throw Unsupported("a name with a schema", tokens_.place(token), "leave the schema out");
    }
    name = ReadString(part);
  }
  return name;
}

void ExpressionReader::ReadConstant(const Node& node, Expr& expr) {
  // The grammar folds minus signs into the number that follows them, even through brackets.
  TokenIndex token = expr.token;
  for (; tokens_.IsAny(token, {"-", "("}); ++token) expr.negated ^= tokens_.Is(token, "-");
  const Token::Kind kind = tokens_.kind(token);
  if (kind == Token::Kind::kInteger || kind == Token::Kind::kNumber ||
      kind == Token::Kind::kString) {
    expr.kind = Kind::kLiteral;
    expr.token = token;
    node.Ignore();
  } else if (const Node* text = node.Find("sval")) {
    expr.kind = Kind::kString;
    expr.name = text->Text("sval");
  } else if (const Node* integer = node.Find("ival")) {
    const Node* value = integer->Find("ival");
    expr = Integer(value == nullptr ? 0 : value->number, expr.token);
  } else if (const Node* boolean = node.Find("boolval")) {
    expr.kind = Kind::kBool;
    expr.name = boolean->Find("boolval") == nullptr ? "false" : "true";
  } else {
    node.Find("isnull");
  }
}

void ExpressionReader::ReadColumn(const Node& node, Expr& expr) {
  expr.kind = Kind::kColumn;
  for (const Node& part : node.Get("fields")) {
    if (!expr.qualifier.empty()) {
      throw Unsupported("a name of three parts", tokens_.place(expr.token),
                        "write stream.column; reach into jsonb with -> and ->>");
    }
    expr.qualifier.swap(expr.name);
    if (part.Find("A_Star") != nullptr) {
      expr.kind = Kind::kStar;
    } else {
      expr.name = ReadString(part);
    }
  }
}

void ExpressionReader::ReadParameter(const Node& node, Expr& expr) {
  expr.kind = Kind::kParameter;
  node.Find("number");  // The token has it too, and there it cannot have overflowed.
}

void ExpressionReader::ReadOperator(const Node& node, Expr& expr) {
  ReadVariety(node, "kind", expr);
  expr.name = ReadCatalogName(node.Get("name"), expr.token);
  if (expr.kind == Kind::kIn) expr.negated = expr.name == "<>";
  expr.arguments.reserve(2);
  if (const Node* left = node.Find("lexpr")) expr.arguments.push_back(ReadExpr(*left));
  const Node& right = node.Get("rexpr");
  if (const Node* list = right.Find("List")) {
    ReadExprs(list->Find("items"), expr.arguments);
  } else {
    expr.arguments.push_back(ReadExpr(right));
  }
}

void ExpressionReader::ReadConnective(const Node& node, Expr& expr) {
  ReadVariety(node, "boolop", expr);
  ReadExprs(node.Find("args"), expr.arguments);
}

void ExpressionReader::ReadCast(const Node& node, Expr& expr) {
  expr.kind = Kind::kCast;
  expr.arguments.push_back(ReadExpr(node.Get("arg")));
  expr.type = std::make_unique<syntax::TypeName>(ReadType(node.Get("typeName")));
}

void ExpressionReader::ReadNullTest(const Node& node, Expr& expr) {
  ReadVariety(node, "nulltesttype", expr);
  expr.arguments.push_back(ReadExpr(node.Get("arg")));
}

void ExpressionReader::ReadBooleanTest(const Node& node, Expr& expr) {
  ReadVariety(node, "booltesttype", expr);
  expr.arguments.push_back(ReadExpr(node.Get("arg")));
}

void ExpressionReader::ReadCase(const Node& node, Expr& expr) {
  const Node* value = node.Find("arg");
  expr.kind = value == nullptr ? Kind::kCase : Kind::kSimpleCase;
  if (value != nullptr) expr.arguments.push_back(ReadExpr(*value));
  for (const Node& arm : node.Get("args")) {
    expr.arguments.push_back(ReadExpr(arm.Unwrap().Get("expr")));
    expr.arguments.push_back(ReadExpr(arm.Unwrap().Get("result")));
  }
  const Node* otherwise = node.Find("defresult");
  expr.arguments.push_back(otherwise == nullptr ? Expr{.kind = Kind::kNull, .token = expr.token}
                                                : ReadExpr(*otherwise));
}

void ExpressionReader::ReadCoalesce(const Node& node, Expr& expr) {
  expr.kind = Kind::kCoalesce;
  ReadExprs(node.Find("args"), expr.arguments);
}

void ExpressionReader::ReadExtreme(const Node& node, Expr& expr) {
  expr.kind = Kind::kExtreme;
  expr.name = node.Text("op") == "IS_GREATEST" ? "greatest" : "least";
  ReadExprs(node.Find("args"), expr.arguments);
}

void ExpressionReader::ReadArray(const Node& node, Expr& expr) {
  expr.kind = Kind::kArray;
  ReadExprs(node.Find("elements"), expr.arguments);
}

void ExpressionReader::ReadRow(const Node& node, Expr& expr) {
  expr.kind = Kind::kRow;
  node.Find("row_format");  // Only how it was spelled.
  ReadExprs(node.Find("args"), expr.arguments);
}

void ExpressionReader::ReadSubscripts(const Node& node, Expr& expr) {
  expr.kind = Kind::kSubscript;
  expr.arguments.push_back(ReadExpr(node.Get("arg")));
  const Node& steps = node.Get("indirection");
  for (const Node& step : steps) {
    const Node* subscript = step.Find("A_Indices");
    if (subscript == nullptr) {
      throw Unsupported("selecting a field with a dot", tokens_.place(expr.token),
                        "reach into jsonb with -> and ->>");
    }
    if (subscript->Find("is_slice") == nullptr) {
      expr.arguments.push_back(ReadExpr(subscript->Get("uidx")));
      continue;
    }
    if (steps.CountChildren() > 1) {
      throw Unsupported("a slice of several dimensions", tokens_.place(expr.token),
                        "put the slice in brackets, as in (a[2:3])[1]");
    }
    expr.kind = Kind::kSlice;
    for (const auto& [field, open] :
         {std::pair("lidx", 1), std::pair("uidx", std::numeric_limits<int32_t>::max())}) {
      const Node* bound = subscript->Find(field);
      expr.arguments.push_back(bound == nullptr ? Integer(open, expr.token) : ReadExpr(*bound));
    }
  }
}

void ExpressionReader::ReadSubquery(const Node& node, Expr& expr) {
  if (node.Accept("subLinkType", "EXPR_SUBLINK")) {
    expr.kind = Kind::kSubquery;
  } else if (node.Accept("subLinkType", "EXISTS_SUBLINK")) {
    expr.kind = Kind::kExists;
  } else {
    const bool all = node.Accept("subLinkType", "ALL_SUBLINK");
    if (!all && !node.Accept("subLinkType", "ANY_SUBLINK")) throw Refusal(node.Get("subLinkType"));
    expr.kind = all ? Kind::kAllRows : Kind::kAnyRow;
    const Node* op = node.Find("operName");  // IN has none.
    expr.name = op == nullptr ? "=" : ReadCatalogName(*op, expr.token);
    expr.arguments.push_back(ReadExpr(node.Get("testexpr")));
  }
  expr.select = std::make_unique<syntax::Select>(ReadSelect(node.Get("subselect").Unwrap()));
}

}  // namespace weir
