#include "eddy/filter/guards.h"

#include <algorithm>

#include "core/types/array.h"
#include "core/types/jsonb.h"
#include "core/types/pattern_literals.h"

namespace weir {
namespace {

// A single byte is in most values.
constexpr size_t kMinLiteralBytes = 2;
constexpr size_t kMaxRequiredLiterals = 4;

Guard AllOf(std::vector<std::string> literals) {
  std::erase_if(literals,
                [](const std::string& literal) { return literal.size() < kMinLiteralBytes; });
  std::ranges::stable_sort(literals, std::greater(), &std::string::size);
  literals.resize(std::min(literals.size(), kMaxRequiredLiterals));
  return {std::move(literals)};
}

Guard AnyOf(std::vector<std::string> literals) {
  const bool too_short = std::ranges::any_of(
      literals, [](const std::string& literal) { return literal.size() < kMinLiteralBytes; });
  return too_short ? Guard() : Guard{std::move(literals), /*all=*/false};
}

Guard Containing(Text text) {
  Arena arena;
  return AllOf({std::string(FoldCase(text, arena))});
}

// Empty unless equal values of its type always have equal bytes.
std::string BytesOf(Datum element) {
  switch (element.type()) {
    case TypeId::kText:
    case TypeId::kInt16:
    case TypeId::kInt32:
    case TypeId::kInt64:
    case TypeId::kDate:
    case TypeId::kUuid:
      return std::string(element.bytes());
    default:
      return {};
  }
}

std::vector<std::string> ElementsOf(Array array) {
  std::vector<std::string> elements(Cardinality(array));
  for (uint32_t i = 0; i < elements.size(); ++i) elements[i] = BytesOf(ElementAt(array, i));
  return elements;
}

// A scalar is a tag and its text. Every spelling of a number starts as its shortest does.
void AddParts(Jsonb value, std::vector<std::string>& scalars, std::vector<std::string>& keys) {
  if (KindOf(value) == JsonKind::kString) scalars.emplace_back(value.bytes);
  if (KindOf(value) == JsonKind::kNumber) {
    std::string& number = scalars.emplace_back(value.bytes);
    if (number.find('.') != std::string::npos) number.erase(number.find_last_not_of('0') + 1);
    if (number.ends_with('.')) number.pop_back();
  }
  const JsonItems items(value);
  for (uint32_t i = 0; i < items.size(); ++i) {
    if (KindOf(value) == JsonKind::kObject) keys.emplace_back(items.key(i));
    AddParts(items.value(i), scalars, keys);
  }
}

// Values tell documents apart better than keys do.
Guard ContainingParts(Jsonb value) {
  std::vector<std::string> scalars;
  std::vector<std::string> keys;
  AddParts(value, scalars, keys);
  return AllOf(scalars.empty() ? std::move(keys) : std::move(scalars));
}

Guard OfArray(const ConstantCall& call) {
  if (call.expr.kind == Expr::Kind::kAny)
    return call.name == "=" ? AllOf({BytesOf(call.constant)}) : Guard();
  if (call.name == "&&") return AnyOf(ElementsOf(call.constant.As<Array>()));
  return call.name == (call.constant_first ? "<@" : "@>")
             ? AllOf(ElementsOf(call.constant.As<Array>()))
             : Guard();
}

Guard OfJsonb(const ConstantCall& call) {
  if (call.name == (call.constant_first ? "<@" : "@>"))
    return ContainingParts(call.constant.As<Jsonb>());
  if (call.name == "?") return AllOf({BytesOf(call.constant)});
  if (call.name == "?&") return AllOf(ElementsOf(call.constant.As<Array>()));
  return call.name == "?|" ? AnyOf(ElementsOf(call.constant.As<Array>())) : Guard();
}

// Any other flag changes what a pattern means.
bool HasOnlyCaseFlags(const Expr& call) {
  if (call.arguments.size() == 2) return true;
  const Expr& flags = *call.arguments[2];
  return flags.kind == Expr::Kind::kConstant && !flags.value.is_null() &&
         (flags.value.As<Text>() == "i" || flags.value.As<Text>() == "c");
}

Guard OfText(const ConstantCall& call, std::string_view name) {
  if (name == "~~" || name == "~~*") return AllOf(LikeLiterals(call.constant.As<Text>()));
  if (name == "starts_with" || name == "^@") return Containing(call.constant.As<Text>());
  if (name == "~" || name == "~*" || (name == "regexp_like" && HasOnlyCaseFlags(call.expr))) {
    return AnyOf(RegexLiterals(*call.constant.As<const Regex*>()));
  }
  return {};
}

}  // namespace

std::optional<ConstantCall> ConstantCall::Of(const Expr& expr) {
  if (expr.function == nullptr || expr.arguments.size() < 2) return std::nullopt;
  const bool constant_first = expr.arguments[1]->kind != Expr::Kind::kConstant;
  const Expr& constant = *expr.arguments[constant_first ? 0 : 1];
  if (constant.kind != Expr::Kind::kConstant || constant.value.is_null()) return std::nullopt;
  return ConstantCall{expr, expr.function->doc.name, expr.arguments[constant_first ? 1 : 0],
                      constant.value.datum(), constant_first};
}

Guard GuardOf(const ConstantCall& call, bool negated) {
  const bool inverted = call.name.starts_with('!');
  if (inverted != negated || call.expr.kind == Expr::Kind::kAll) return {};
  const TypeId type = call.operand->type.id;
  if (type == TypeId::kArray)
    return call.expr.kind == Expr::Kind::kCall || call.constant_first ? OfArray(call) : Guard();
  if (call.expr.kind != Expr::Kind::kCall) return {};
  if (type == TypeId::kJsonb) return OfJsonb(call);
  return type == TypeId::kText && !call.constant_first
             ? OfText(call, call.name.substr(inverted ? 1 : 0))
             : Guard();
}

Guard GuardOfSearch(const ConstantCall& search) {
  const bool is_search =
      (search.name == "strpos" || search.name == "position") && !search.constant_first;
  return is_search ? Containing(search.constant.As<Text>()) : Guard();
}

}  // namespace weir
