// Recognises the predicates that an index can serve. Any other is a Boolean term that must be true.
//
// Where keys cannot decide a predicate exactly, it gets a guard: an atom that holds whenever the
// predicate does, and fails on the same rows. The index uses the guard, and the predicate confirms.

#include <algorithm>
#include <optional>
#include <string_view>

#include "core/types/array.h"
#include "eddy/filter/condition.h"
#include "eddy/filter/guards.h"

namespace weir {
namespace {

using Kind = Condition::Kind;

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

bool IsConstant(const Expr& expr, bool value) {
  return expr.kind == Expr::Kind::kConstant && !expr.value.is_null() &&
         expr.value.As<bool>() == value;
}

class PredicateTranslator {
 public:
  PredicateTranslator(const ExprPtr& predicate, bool negated, ConditionBuilder& builder)
      : predicate_(predicate), negated_(negated), builder_(builder) {}

  Condition Translate() {
    const std::optional<ConstantCall> call = ConstantCall::Of(*predicate_);
    if (!call) return Itself();
    if (predicate_->kind != Expr::Kind::kCall) {
      if (!call->constant_first) return List(*call);
    } else if (const std::optional<Outcomes> outcomes = OutcomesOf(call->name)) {
      return Comparison(*call, *outcomes);
    } else if (call->name == "is distinct from" && negated_) {
      return Comparison(*call, *OutcomesOf("<>"));
    } else if (call->operand->type.id == TypeId::kInet) {
      return Network(*call);
    }
    return Guarded(call->operand, GuardOf(*call, negated_), Itself());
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
      const std::optional<ConstantCall> search = ConstantCall::Of(*call.operand);
      const bool must_find = search && !Contains(ranges, OrderKey(Datum::Of(int32_t{0})));
      Condition exact = builder_.Ranges(call.operand, Keying::kOrder, std::move(ranges));
      return must_find ? Guarded(search->operand, GuardOfSearch(*search), std::move(exact))
                       : std::move(exact);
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

  // IN and NOT IN.
  Condition List(const ConstantCall& call) {
    const bool any = predicate_->kind == Expr::Kind::kAny;
    if (call.name != (any ? "=" : "<>")) return Itself();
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

  Condition Guarded(const ExprPtr& operand, Guard guard, Condition confirmation) {
    if (guard.literals.empty()) return confirmation;
    std::vector<Condition> atoms;
    atoms.reserve(guard.literals.size());
    for (std::string& literal : guard.literals)
      atoms.push_back(builder_.Literal(operand, std::move(literal)));
    return Both(builder_.Connect(guard.all ? Kind::kAnd : Kind::kOr, std::move(atoms)),
                std::move(confirmation));
  }

  const ExprPtr& predicate_;
  bool negated_;
  ConditionBuilder& builder_;
};

}  // namespace

Condition Translate(const ExprPtr& predicate, bool negated, ConditionBuilder& builder) {
  if (predicate->kind == Expr::Kind::kConstant) {
    return {.kind = IsConstant(*predicate, !negated) ? Kind::kAnd : Kind::kOr};
  }
  if (predicate->kind == Expr::Kind::kAnd || predicate->kind == Expr::Kind::kOr) {
    std::vector<Condition> parts;
    parts.reserve(predicate->arguments.size());
    for (const ExprPtr& argument : predicate->arguments)
      parts.push_back(Translate(argument, negated, builder));
    const bool all = (predicate->kind == Expr::Kind::kAnd) != negated;
    return builder.Connect(all ? Kind::kAnd : Kind::kOr, std::move(parts));
  }
  // `p IS TRUE` and its kin are true when `p` is. An AND or OR fails otherwise inside one, so it
  // stays.
  if (predicate->kind == Expr::Kind::kCoalesce && predicate->arguments.size() == 2 &&
      predicate->arguments[0]->kind == Expr::Kind::kCall &&
      !predicate->arguments[0]->IsCallOf("not") && IsConstant(*predicate->arguments[1], negated)) {
    return Translate(predicate->arguments[0], negated, builder);
  }
  if (predicate->IsCallOf("not")) return Translate(predicate->arguments[0], !negated, builder);
  return PredicateTranslator(predicate, negated, builder).Translate();
}

}  // namespace weir
