// Recognises the predicates that an index can serve. Any other is a Boolean term that must be true.
//
// Where keys cannot decide a predicate exactly, it gets a guard: an atom that holds whenever the
// predicate does, and fails on the same rows. The index uses the guard, and the predicate confirms.

#include <algorithm>
#include <array>
#include <optional>
#include <string_view>

#include "core/types/array.h"
#include "core/types/pattern_literals.h"
#include "eddy/filter/condition.h"

namespace weir {
namespace {

using Kind = Condition::Kind;

constexpr size_t kMinLiteralBytes = 2;
constexpr size_t kMaxLiteralsOfPattern = 3;

// The outcomes of comparing a value with a constant that make a predicate true.
struct Outcomes {
  bool less = false;
  bool equal = false;
  bool greater = false;
};

std::optional<Outcomes> OutcomesOf(std::string_view name) {
  if (name == "=") return Outcomes{.equal = true};
  if (name == "<>") return Outcomes{.less = true, .greater = true};
  if (name == "<") return Outcomes{.less = true};
  if (name == "<=") return Outcomes{.less = true, .equal = true};
  if (name == ">") return Outcomes{.greater = true};
  if (name == ">=") return Outcomes{.equal = true, .greater = true};
  return std::nullopt;
}

KeyRanges RangesOf(Outcomes outcomes, Key key) {
  if (outcomes.equal) return {{outcomes.less ? 0 : key, outcomes.greater ? kMaxKey : key}};
  return Complement(RangesOf({!outcomes.less, true, !outcomes.greater}, key));
}

// The keys that share their first `bits` bits with `key`.
KeyRange PrefixRange(Key key, int bits) {
  const Key rest = bits >= 64 ? 0 : kMaxKey >> bits;
  return {key & ~rest, key | rest};
}

// A call of two arguments, of which one is a constant that is not NULL.
struct ConstantCall {
  static std::optional<ConstantCall> Of(const Expr& expr) {
    if (expr.function == nullptr || expr.arguments.size() != 2) return std::nullopt;
    const bool constant_first = expr.arguments[1]->kind != Expr::Kind::kConstant;
    const Expr& constant = *expr.arguments[constant_first ? 0 : 1];
    if (constant.kind != Expr::Kind::kConstant || constant.value.is_null()) return std::nullopt;
    return ConstantCall{expr.function->doc.name, expr.arguments[constant_first ? 1 : 0],
                        constant.value.datum(), constant_first};
  }

  std::string_view name;
  const ExprPtr& operand;
  Datum constant;
  bool constant_first;
};

std::string Folded(Text text) {
  Arena arena;
  return std::string(FoldCase(text, arena));
}

class PredicateTranslator {
 public:
  PredicateTranslator(const ExprPtr& predicate, bool negated, ConditionBuilder& builder)
      : predicate_(predicate), negated_(negated), builder_(builder) {}

  Condition Translate() {
    const std::optional<ConstantCall> call = ConstantCall::Of(*predicate_);
    if (!call) return Itself();
    if (predicate_->kind != Expr::Kind::kCall) return List(*call);
    if (const std::optional<Outcomes> outcomes = OutcomesOf(call->name))
      return Comparison(*call, *outcomes);
    if (call->constant.type() == TypeId::kInet) return Network(*call);
    return Pattern(*call);
  }

 private:
  Condition Itself() {
    const Key wanted = negated_ ? 0 : 1;
    return builder_.Ranges(predicate_, Keying::kOrder, {{wanted, wanted}});
  }

  Condition Both(Condition first, Condition second) {
    std::vector<Condition> parts;
    parts.push_back(std::move(first));
    parts.push_back(std::move(second));
    return builder_.Connect(Kind::kAnd, std::move(parts));
  }

  Condition Comparison(const ConstantCall& call, Outcomes outcomes) {
    if (call.constant_first) std::swap(outcomes.less, outcomes.greater);
    if (negated_) outcomes = {!outcomes.less, !outcomes.equal, !outcomes.greater};

    if (OrderKeyIsExact(call.operand->type, call.constant)) {
      KeyRanges ranges = RangesOf(outcomes, OrderKey(call.constant));
      const std::optional<std::string> needle = FoundNeedle(*call.operand, ranges);
      Condition exact = builder_.Ranges(call.operand, Keying::kOrder, std::move(ranges));
      if (!needle) return exact;
      return Both(builder_.Literal(call.operand->arguments[0], *needle), std::move(exact));
    }
    if (outcomes.less == outcomes.greater) {
      return builder_.Ranges(call.operand, Keying::kIdentity,
                             RangesOf(outcomes, builder_.IdentityKey(call.constant)));
    }
    if (!HasOrderKey(call.operand->type.id)) return Itself();
    outcomes.equal = true;
    return Both(
        builder_.Ranges(call.operand, Keying::kOrder, RangesOf(outcomes, OrderKey(call.constant))),
        Itself());
  }

  // The needle of `strpos(text, 'needle')`, if `positions` rule out its absence.
  static std::optional<std::string> FoundNeedle(const Expr& operand, const KeyRanges& positions) {
    if (!operand.IsCallOf("strpos") && !operand.IsCallOf("position")) return std::nullopt;
    const std::optional<ConstantCall> search = ConstantCall::Of(operand);
    const Key absent = OrderKey(Datum::Of(int32_t{0}));
    if (!search || search->constant_first || search->constant.bytes().size() < kMinLiteralBytes ||
        Contains(positions, absent)) {
      return std::nullopt;
    }
    return Folded(search->constant.bytes());
  }

  // IN and NOT IN.
  Condition List(const ConstantCall& call) {
    const bool any = predicate_->kind == Expr::Kind::kAny;
    if (call.constant_first || call.name != (any ? "=" : "<>")) return Itself();
    const auto list = call.constant.As<Array>();
    if (Cardinality(list) == 0) return Itself();

    std::vector<Datum> items;
    for (uint32_t i = 0; i < Cardinality(list); ++i) items.push_back(ElementAt(list, i));
    const bool has_null = std::erase_if(items, [](Datum item) { return item.is_null(); }) > 0;
    const bool by_order =
        HasOrderKey(call.operand->type.id) && std::ranges::all_of(items, [&](Datum item) {
          return OrderKeyIsExact(call.operand->type, item);
        });
    KeyRanges ranges;
    for (const Datum item : items) {
      const Key key = by_order ? OrderKey(item) : builder_.IdentityKey(item);
      ranges.push_back({key, key});
    }
    Normalize(ranges);
    if (any == negated_) ranges = has_null ? KeyRanges() : Complement(ranges);
    return builder_.Ranges(call.operand, by_order ? Keying::kOrder : Keying::kIdentity,
                           std::move(ranges));
  }

  // An address within a constant network.
  Condition Network(const ConstantCall& call) {
    const std::string_view strictly = call.constant_first ? ">>" : "<<";
    if (!call.name.starts_with(strictly)) return Itself();
    const auto network = call.constant.As<Inet>();
    const int bits = network.prefix_bits;
    const Key form = AddressKey(network, Keying::kAddressForm);

    std::vector<Condition> parts;
    const auto require = [&](Keying part, KeyRange range) {
      parts.push_back(
          builder_.Ranges(call.operand, part, negated_ ? Complement({range}) : KeyRanges{range}));
    };
    // No prefix is longer than 128 bits, so the forms of the two families never meet.
    require(Keying::kAddressForm, {call.name == strictly ? form + 1 : form, form - bits + 129});
    require(Keying::kAddressHigh, PrefixRange(AddressKey(network, Keying::kAddressHigh), bits));
    if (bits > 64)
      require(Keying::kAddressLow,
              PrefixRange(AddressKey(network, Keying::kAddressLow), bits - 64));
    return builder_.Connect(negated_ ? Kind::kOr : Kind::kAnd, std::move(parts));
  }

  // LIKE, regular expressions and their kin, guarded by the literals that a match must contain.
  Condition Pattern(const ConstantCall& call) {
    const bool inverted = call.name.starts_with('!');
    if (call.constant_first || inverted != negated_) return Itself();
    const std::string_view name = call.name.substr(inverted ? 1 : 0);
    const auto too_short = [](const std::string& literal) {
      return literal.size() < kMinLiteralBytes;
    };

    std::vector<std::string> literals;
    Kind connective = Kind::kAnd;
    if (name == "~~" || name == "~~*") {
      literals = LikeLiterals(call.constant.As<Text>());
      std::ranges::stable_sort(literals, std::greater(), &std::string::size);
      std::erase_if(literals, too_short);
      literals.resize(std::min(literals.size(), kMaxLiteralsOfPattern));
    } else if (name == "starts_with" || name == "^@") {
      literals = {Folded(call.constant.As<Text>())};
    } else if (name == "~" || name == "~*" || name == "regexp_like") {
      literals = RegexLiterals(*call.constant.As<const Regex*>());
      connective = Kind::kOr;
    }
    if (literals.empty() || std::ranges::any_of(literals, too_short)) return Itself();

    std::vector<Condition> guards;
    guards.reserve(literals.size());
    for (std::string& literal : literals)
      guards.push_back(builder_.Literal(call.operand, std::move(literal)));
    return Both(builder_.Connect(connective, std::move(guards)), Itself());
  }

  const ExprPtr& predicate_;
  bool negated_;
  ConditionBuilder& builder_;
};

}  // namespace

Condition Translate(const ExprPtr& predicate, bool negated, ConditionBuilder& builder) {
  if (predicate->kind == Expr::Kind::kConstant) {
    const bool holds = !predicate->value.is_null() && predicate->value.As<bool>() != negated;
    return {.kind = holds ? Kind::kAnd : Kind::kOr};
  }
  if (predicate->kind == Expr::Kind::kAnd || predicate->kind == Expr::Kind::kOr) {
    std::vector<Condition> parts;
    parts.reserve(predicate->arguments.size());
    for (const ExprPtr& argument : predicate->arguments)
      parts.push_back(Translate(argument, negated, builder));
    const bool all = (predicate->kind == Expr::Kind::kAnd) != negated;
    return builder.Connect(all ? Kind::kAnd : Kind::kOr, std::move(parts));
  }
  if (predicate->IsCallOf("not")) return Translate(predicate->arguments[0], !negated, builder);
  return PredicateTranslator(predicate, negated, builder).Translate();
}

}  // namespace weir
