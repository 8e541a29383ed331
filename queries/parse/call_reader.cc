// Reads calls, with the clauses of aggregates and of window functions.
#include <utility>

#include "queries/parse/expression_reader.h"
#include "queries/parse/refusals.h"

namespace weir {
namespace {

using syntax::Expr;
using BoundKind = FrameBoundKind;

// The bits of a window's frameOptions.
constexpr int32_t kFrameIsWritten = 0x1;
constexpr int32_t kFrameByRows = 0x4;
constexpr int32_t kFrameByGroups = 0x8;
constexpr int32_t kFrameExclusions = 0x38000;
// For the start of a frame. The bit for its end is the next.
constexpr std::pair<int32_t, BoundKind> kFrameStarts[] = {{0x20, BoundKind::kUnboundedPreceding},
                                                          {0x80, BoundKind::kUnboundedFollowing},
                                                          {0x200, BoundKind::kCurrentRow},
                                                          {0x800, BoundKind::kPreceding},
                                                          {0x2000, BoundKind::kFollowing}};

}  // namespace

void ExpressionReader::ReadCall(const Node& node, Expr& expr) {
  expr.kind = Expr::Kind::kFunction;
  const Node& name = node.Get("funcname");
  expr.name = ReadCatalogName(name, expr.token);
  if (name.CountChildren() > 1) expr.qualifier = "pg_catalog";
  node.Find("funcformat");  // Only how it was spelled.
  ReadExprs(node.Find("args"), expr.arguments);
  expr.clauses = ReadCallClauses(node);
}

std::unique_ptr<syntax::CallClauses> ExpressionReader::ReadCallClauses(const Node& call) {
  const bool star = call.Find("agg_star") != nullptr;
  const bool distinct = call.Find("agg_distinct") != nullptr;
  const Node* order = call.Find("agg_order");
  const Node* filter = call.Find("agg_filter");
  const Node* over = call.Find("over");
  if (!star && !distinct && order == nullptr && filter == nullptr && over == nullptr)
    return nullptr;

  auto clauses = std::make_unique<syntax::CallClauses>();
  clauses->star = star;
  clauses->distinct = distinct;
  clauses->within_group = call.Find("agg_within_group") != nullptr;
  clauses->order = ReadOrder(order);
  clauses->filter = ReadOptional(filter);
  if (over != nullptr) clauses->over = ReadWindow(*over);
  return clauses;
}

void ExpressionReader::ReadGrouping(const Node& node, Expr& expr) {
  expr.kind = Expr::Kind::kGrouping;
  expr.name = "grouping";
  ReadExprs(node.Find("args"), expr.arguments);
}

void ExpressionReader::ReadValueFunction(const Node& node, Expr& expr) {
  if (!node.Accept("op", "SVFOP_CURRENT_TIMESTAMP")) throw Refusal(node);
  node.Find("typmod");  // It has none.
  expr.kind = Expr::Kind::kFunction;
  expr.name = "now";
}

void ExpressionReader::ReadNamedArgument(const Node& node, Expr& expr) {
  expr.kind = Expr::Kind::kNamedArgument;
  expr.name = node.Text("name");
  node.Find("argnumber");  // Not filled in until analysis.
  expr.arguments.push_back(ReadExpr(node.Get("arg")));
}

std::vector<syntax::SortItem> ExpressionReader::ReadOrder(const Node* list) {
  std::vector<syntax::SortItem> order;
  if (list == nullptr) return order;
  for (const Node& wrapped : *list) {
    const Node& item = wrapped.Unwrap();
    if (const Node* op = item.Find("useOp")) throw Refusal(*op);
    const bool descending = item.Text("sortby_dir") == "SORTBY_DESC";
    const std::string_view nulls = item.Text("sortby_nulls");
    order.push_back({ReadExpr(item.Get("node")), descending,
                     nulls == "SORTBY_NULLS_DEFAULT" ? descending : nulls == "SORTBY_NULLS_FIRST"});
  }
  return order;
}

syntax::WindowDefinition ExpressionReader::ReadWindow(const Node& node) {
  syntax::WindowDefinition window{.token = node.token,
                                  .name = std::string(node.Text("name")),
                                  .extends = std::string(node.Text("refname"))};
  ReadExprs(node.Find("partitionClause"), window.partition);
  window.order = ReadOrder(node.Find("orderClause"));
  window.frame = ReadFrame(node);
  return window;
}

std::optional<syntax::Frame> ExpressionReader::ReadFrame(const Node& window) {
  const int32_t options = window.Get("frameOptions").number;
  if ((options & kFrameIsWritten) == 0) return std::nullopt;
  if ((options & (kFrameByGroups | kFrameExclusions)) != 0) {
    throw Unsupported((options & kFrameByGroups) != 0 ? "a frame of GROUPS" : "EXCLUDE in a frame",
                      tokens_.place(window.token),
                      "a frame is ROWS or RANGE, with a start and an end");
  }
  syntax::Frame frame{.by_rows = (options & kFrameByRows) != 0};
  for (const auto& [bit, kind] : kFrameStarts) {
    if ((options & bit) != 0) frame.start.kind = kind;
    if ((options & (bit << 1)) != 0) frame.end.kind = kind;
  }
  frame.start.distance = ReadOptional(window.Find("startOffset"));
  frame.end.distance = ReadOptional(window.Find("endOffset"));
  return frame;
}

}  // namespace weir
