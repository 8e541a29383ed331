#include "queries/bind/overloads.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <vector>

#include "core/error.h"
#include "core/functions/registry.h"
#include "queries/bind/advice.h"
#include "queries/bind/type_rules.h"
#include "stems/aggregates/aggregate.h"

namespace weir {
namespace {

using Candidates = std::vector<Signature>;
using Functions = std::span<const Function* const>;
using Types = std::span<const Type>;

// Longer calls are too various to be worth remembering.
constexpr size_t kMaxRememberedArguments = 4;

bool IsUnknown(Type type) { return type.id == TypeId::kUnknown; }

bool IsOperator(std::string_view name) {
  return name.find_first_not_of("~!@#^&|`?+-*/%<>=") == std::string_view::npos;
}

const Slot& SlotAt(const Function& function, size_t index) {
  return function.parameters[std::min(index, function.parameters.size() - 1)];
}

// The type that the polymorphic slots stand for, if the arguments agree on one.
std::optional<Type> ElementOf(const Function& function, Types arguments) {
  std::optional<Type> element = Type();
  for (size_t i = 0; i < arguments.size() && element; ++i) {
    const Slot::Kind kind = SlotAt(function, i).kind;
    if (kind == Slot::Kind::kElement) element = Unify(*element, arguments[i]);
    if (kind == Slot::Kind::kArray) element = Unify(*element, arguments[i].Element());
  }
  return element && IsUnknown(*element) ? TypeId::kText : element;
}

// The signature with which `function` would take these arguments, if it can.
std::optional<Signature> Fit(const Function& function, Types arguments) {
  const size_t count = function.parameters.size();
  if (function.variadic ? arguments.size() + 1 < count : arguments.size() != count) return {};
  const std::optional<Type> element = ElementOf(function, arguments);
  if (!element) return {};

  bool fits = true;
  const auto fill = [&](const Slot& slot, Type argument) -> Type {
    switch (slot.kind) {
      case Slot::Kind::kExact:
        return slot.type;
      case Slot::Kind::kElement:
        return *element;
      case Slot::Kind::kArray:
        fits &= element->id != TypeId::kArray;
        return Type::ArrayOf(*element);
      case Slot::Kind::kAny:
        break;
    }
    // Text joins anything but an array, to which || appends.
    fits &= function.doc.name != "||" || argument.id != TypeId::kArray;
    return IsUnknown(argument) ? TypeId::kText : argument;
  };
  Signature signature{.function = &function, .result = fill(function.result, {})};
  for (size_t i = 0; i < arguments.size(); ++i) {
    signature.parameters.push_back(fill(SlotAt(function, i), arguments[i]));
    fits &= CastsImplicitly(arguments[i], signature.parameters.back());
  }
  return fits ? std::optional(signature) : std::nullopt;
}

// Keeps the candidates for which `good`(slot, argument) holds of the most arguments.
template <typename Predicate>
void KeepBest(Candidates& candidates, Types arguments, Predicate good) {
  const auto score = [&](const Signature& candidate) {
    size_t count = 0;
    for (size_t i = 0; i < arguments.size(); ++i) {
      count += good(SlotAt(*candidate.function, i), arguments[i]) ? 1 : 0;
    }
    return count;
  };
  const size_t best = score(*std::ranges::max_element(candidates, {}, score));
  std::erase_if(candidates, [&](const Signature& candidate) { return score(candidate) < best; });
}

// Keeps the candidates that pass, unless none does.
template <typename Predicate>
void Prefer(Candidates& candidates, Predicate pass) {
  if (std::ranges::any_of(candidates, pass)) std::erase_if(candidates, std::not_fn(pass));
}

bool IsExact(const Slot& slot, Type argument) {
  return slot.kind == Slot::Kind::kExact && slot.type == argument;
}

// An unknown literal is a string if any candidate takes one there; otherwise the candidates must
// agree on a category. Within the category, a preferred type wins.
void SettleUnknowns(Candidates& candidates, Types arguments) {
  Candidates kept = candidates;
  for (size_t i = 0; i < arguments.size(); ++i) {
    if (!IsUnknown(arguments[i])) continue;
    const auto type = [i](const Signature& s) { return SlotAt(*s.function, i).type; };
    const auto any_in = [&](auto test) { return std::ranges::any_of(candidates, test, type); };
    Category category = CategoryOf(type(candidates.front()));
    if (any_in([](Type t) { return CategoryOf(t) == Category::kString; })) {
      category = Category::kString;
    } else if (any_in([&](Type t) { return CategoryOf(t) != category; })) {
      return;
    }
    const bool preferred =
        any_in([&](Type t) { return CategoryOf(t) == category && IsPreferred(t); });
    std::erase_if(kept, [&](const Signature& s) {
      return CategoryOf(type(s)) != category || (preferred && !IsPreferred(type(s)));
    });
  }
  if (!kept.empty()) candidates = std::move(kept);
}

// The arguments with each unknown one given the type of the others, if those agree.
TypeList AssumeAlike(Types arguments) {
  const auto known = std::ranges::find_if_not(arguments, IsUnknown);
  if (known == arguments.end() ||
      !std::ranges::all_of(arguments, [&](Type t) { return IsUnknown(t) || t == *known; })) {
    return {arguments.begin(), arguments.end()};
  }
  return TypeList(arguments.size(), *known);
}

void Narrow(Candidates& candidates, Types arguments, bool is_operator) {
  const TypeList alike = AssumeAlike(arguments);
  Prefer(candidates, [&](const Signature& s) {
    return std::ranges::equal(s.function->parameters, is_operator ? Types(alike) : arguments,
                              IsExact);
  });
  KeepBest(candidates, arguments, IsExact);
  KeepBest(candidates, arguments, [](const Slot& slot, Type argument) {
    return IsExact(slot, argument) ||
           (IsPreferred(slot.type) && CategoryOf(slot.type) == CategoryOf(argument));
  });
  SettleUnknowns(candidates, arguments);
  Prefer(candidates, [&](const Signature& s) { return Fit(*s.function, alike).has_value(); });
}

std::string Describe(std::string_view name, const std::vector<std::string>& types) {
  if (!IsOperator(name) || types.empty())
    return fmt::format("{}({})", name, fmt::join(types, ", "));
  if (types.size() == 1) return fmt::format("{} {}", name, types[0]);
  return fmt::format("{} {} {}", types[0], name, types[1]);
}

std::string HintAfterMismatch(std::string_view name, Functions overloads, Types arguments) {
  const Registry& registry = Registry::Builtin();
  if (IsOperator(name)) return AdviseOnOperator(name, arguments);
  if (overloads.empty()) {
    if (std::string advice = AdviseOnFunction(name); !advice.empty()) return advice;
    std::vector<std::string_view> names;
    for (const Function& function : registry.functions()) {
      if (!function.doc.internal) names.push_back(function.doc.name);
    }
    for (const Function* function : AllAggregates()) names.push_back(function->doc.name);
    const std::string guess = DidYouMean(name, names);
    return guess.empty() ? "docs/functions.md lists the functions" : guess;
  }
  std::vector<std::string> forms;
  for (const Function* function : overloads) forms.push_back(DescribeSignature(name, *function));
  return fmt::format("cast the arguments to fit {}", fmt::join(forms, " or "));
}

Error Failure(std::string_view name, Functions overloads, Types arguments, bool ambiguous) {
  std::vector<std::string> types;
  std::ranges::transform(arguments, std::back_inserter(types), [](Type t) { return ToString(t); });
  const std::string_view problem = ambiguous ? "is not unique" : "does not exist";
  const std::string call = Describe(name, types);
  return Error(ambiguous ? sqlstate::kAmbiguousFunction : sqlstate::kUndefinedFunction,
               IsOperator(name) ? fmt::format("operator {}: {}", problem, call)
                                : fmt::format("function {} {}", call, problem))
      .Hint(HintAfterMismatch(name, overloads, arguments));
}

}  // namespace

std::string DescribeSignature(std::string_view name, const Function& function) {
  std::vector<std::string> types;
  for (const Slot& slot : function.parameters) {
    types.push_back(slot.kind == Slot::Kind::kExact   ? ToString(slot.type)
                    : slot.kind == Slot::Kind::kArray ? "any[]"
                                                      : "any");
  }
  if (function.variadic) types.back() += "...";
  return Describe(name, types);
}

Signature ChooseOverload(std::string_view name, Functions overloads, Types written) {
  TypeList arguments;
  for (const Type type : written) arguments.push_back(type.WithoutModifier());
  // PostgreSQL has operators between real and double precision, and they capture every other
  // number that meets a real. Ours take one type, and compute the same in double precision.
  if (IsOperator(name) && arguments.size() == 2 && arguments[0] != arguments[1] &&
      CategoryOf(arguments[0]) == CategoryOf(arguments[1])) {
    std::ranges::replace(arguments, Type(TypeId::kFloat32), Type(TypeId::kFloat64));
  }

  Candidates candidates;
  for (const Function* function : overloads) {
    if (std::optional<Signature> fit = Fit(*function, arguments)) candidates.push_back(*fit);
  }
  if (candidates.size() > 1) Narrow(candidates, arguments, IsOperator(name));
  if (candidates.size() != 1) throw Failure(name, overloads, written, !candidates.empty());
  return candidates.front();
}

Signature Overloads::Resolve(std::string_view name, std::span<const Type> arguments) {
  const auto choose = [&] {
    const Functions scalar = Registry::Builtin().Overloads(name);
    return ChooseOverload(name, scalar.empty() ? AggregateOverloads(name) : scalar, arguments);
  };
  if (arguments.size() > kMaxRememberedArguments) return choose();
  std::string key(name);
  key += '\0';
  for (const Type type : arguments) {
    key += static_cast<char>(type.id);
    key += static_cast<char>(type.element);
  }
  const auto found = choices_.find(key);
  if (found != choices_.end()) return found->second;
  return choices_.emplace(key, choose()).first->second;
}

}  // namespace weir
