#include "core/expressions/evaluate.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "core/types/array.h"

namespace weir {
namespace {

// Each node of an expression makes a vector. Past this many values in all, they are freed as soon
// as the result is known;
constexpr size_t kMaxValuesKept = size_t{1} << 15;
// and past this many, the rows are taken a few at a time.
constexpr size_t kMaxValuesAtOnce = size_t{1} << 21;

Vector EvaluateNode(const Expr& expr, const Frame& frame, Arena& arena);

RowIndexes Pick(RowIndexes all, RowIndexes inputs, Arena& arena) {
  auto* picked = arena.Allocate<uint32_t>(inputs.size());
  std::ranges::transform(inputs, picked, [all](uint32_t input) { return all[input]; });
  return {picked, inputs.size()};
}

// Evaluates `expr` for some of a frame's inputs, given in ascending order.
Vector EvaluatePart(const Expr& expr, const Frame& frame, RowIndexes inputs, Arena& arena) {
  if (inputs.size() == frame.size) return EvaluateNode(expr, frame, arena);
  Frame part = frame;
  part.size = inputs.size();
  part.rows = frame.rows.empty() ? inputs : Pick(frame.rows, inputs, arena);
  if (frame.parameter_rows.size() > 1)
    part.parameter_rows = Pick(frame.parameter_rows, inputs, arena);
  return EvaluateNode(expr, part, arena);
}

// The inputs of a frame that a conditional expression has not yet settled.
class Pending {
 public:
  Pending(const Frame& frame, Arena& arena)
      : frame_(frame), arena_(arena), inputs_(arena.Allocate<uint32_t>(frame.size), frame.size) {
    std::iota(inputs_.begin(), inputs_.end(), 0);
  }

  bool empty() const { return inputs_.empty(); }
  RowIndexes inputs() const { return inputs_; }

  Vector Evaluate(const Expr& expr, RowIndexes inputs) const {
    return EvaluatePart(expr, frame_, inputs, arena_);
  }

  // Keeps the inputs for which keep(position among the pending, input) holds.
  template <typename Predicate>
  void KeepIf(Predicate keep) {
    size_t kept = 0;
    for (uint32_t i = 0; i < inputs_.size(); ++i) {
      const uint32_t input = inputs_[i];
      inputs_[kept] = input;
      kept += keep(i, input) ? 1 : 0;
    }
    inputs_ = inputs_.first(kept);
  }

 private:
  const Frame& frame_;
  Arena& arena_;
  std::span<uint32_t> inputs_;
};

// Folds row `from` of `term` into row `to` of an AND (which false decides) or an OR (which true
// does). Returns whether that row is still undecided.
bool Connect(bool decisive, const Vector& term, uint32_t from, Vector& result, uint32_t to) {
  if (term.state(from) == RowState::kValue && term.Get<bool>(from) == decisive) {
    result.Set(to, decisive);
    return false;
  }
  result.SetState(to, std::max(result.state(to), term.state(from)));
  return true;
}

Vector Filled(bool value, uint32_t size, Arena& arena) {
  Vector result = Vector::Allocate(TypeId::kBool, size, arena);
  for (uint32_t row = 0; row < size; ++row) result.Set(row, value);
  return result;
}

Vector EvaluateCall(const Expr& expr, const Frame& frame, Arena& arena) {
  absl::InlinedVector<Vector, 4> arguments;
  for (const ExprPtr& argument : expr.arguments)
    arguments.push_back(EvaluateNode(*argument, frame, arena));
  const bool constant = frame.size > 1 && std::ranges::all_of(arguments, &Vector::is_constant);
  Vector result = Vector::Allocate(expr.type, constant ? 1 : frame.size, arena);
  expr.function->kernel(arguments, result, arena);
  return constant ? result.Broadcast(frame.size) : result;
}

Vector EvaluateConnective(const Expr& expr, const Frame& frame, Arena& arena) {
  const bool decisive = expr.kind == Expr::Kind::kOr;
  Vector result = Filled(!decisive, frame.size, arena);
  Pending pending(frame, arena);
  for (const ExprPtr& argument : expr.arguments) {
    if (pending.empty()) break;
    const Vector term = pending.Evaluate(*argument, pending.inputs());
    pending.KeepIf(
        [&](uint32_t i, uint32_t input) { return Connect(decisive, term, i, result, input); });
  }
  return result;
}

Vector EvaluateCase(const Expr& expr, const Frame& frame, Arena& arena) {
  Vector result = Vector::Allocate(expr.type, frame.size, arena);
  Pending pending(frame, arena);
  auto* taken = arena.Allocate<uint32_t>(frame.size);
  for (size_t arm = 0; arm + 1 < expr.arguments.size() && !pending.empty(); arm += 2) {
    const Vector condition = pending.Evaluate(*expr.arguments[arm], pending.inputs());
    size_t count = 0;
    pending.KeepIf([&](uint32_t i, uint32_t input) {
      if (IsError(condition.state(i))) {
        result.SetState(input, condition.state(i));
        return false;
      }
      if (condition.state(i) == RowState::kNull || !condition.Get<bool>(i)) return true;
      taken[count++] = input;
      return false;
    });
    const RowIndexes inputs(taken, count);
    if (count > 0) result.Scatter(pending.Evaluate(*expr.arguments[arm + 1], inputs), inputs);
  }
  if (!pending.empty()) {
    result.Scatter(pending.Evaluate(*expr.arguments.back(), pending.inputs()), pending.inputs());
  }
  return result;
}

Vector EvaluateCoalesce(const Expr& expr, const Frame& frame, Arena& arena) {
  Vector result = Vector::Allocate(expr.type, frame.size, arena);
  Pending pending(frame, arena);
  for (const ExprPtr& argument : expr.arguments) {
    if (pending.empty()) break;
    result.Scatter(pending.Evaluate(*argument, pending.inputs()), pending.inputs());
    pending.KeepIf(
        [&](uint32_t, uint32_t input) { return result.state(input) == RowState::kNull; });
  }
  return result;
}

// Compares each undecided input with the first element of its array, then with the second, and so
// on.
Vector EvaluateQuantifier(const Expr& expr, const Frame& frame, Arena& arena) {
  const bool decisive = expr.kind == Expr::Kind::kAny;
  const Vector left = EvaluateNode(*expr.arguments[0], frame, arena);
  const Vector arrays = EvaluateNode(*expr.arguments[1], frame, arena);
  Vector result = Filled(!decisive, frame.size, arena);
  Pending pending(frame, arena);
  pending.KeepIf([&](uint32_t, uint32_t input) {
    if (arrays.state(input) == RowState::kValue && !IsError(left.state(input))) return true;
    result.SetState(input, std::max(arrays.state(input), left.state(input)));
    return false;
  });

  Arena scratch;
  for (uint32_t position = 0;; ++position) {
    pending.KeepIf(
        [&](uint32_t, uint32_t input) { return position < Cardinality(arrays.Get<Array>(input)); });
    if (pending.empty()) return result;
    const RowIndexes inputs = pending.inputs();
    scratch.Reset();
    Vector elements = Vector::Allocate(arrays.type().Element(),
                                       arrays.is_constant() ? 1 : inputs.size(), scratch);
    for (uint32_t i = 0; i < elements.size(); ++i) {
      elements.Set(i, ElementAt(arrays.Get<Array>(inputs[i]), position));
    }
    const std::array<Vector, 2> operands = {
        left.Gather(inputs, scratch),
        arrays.is_constant() ? elements.Broadcast(inputs.size()) : elements};
    Vector term = Vector::Allocate(TypeId::kBool, inputs.size(), scratch);
    expr.function->kernel(operands, term, scratch);
    pending.KeepIf(
        [&](uint32_t i, uint32_t input) { return Connect(decisive, term, i, result, input); });
  }
}

Vector EvaluateNode(const Expr& expr, const Frame& frame, Arena& arena) {
  switch (expr.kind) {
    case Expr::Kind::kColumn: {
      const Vector& column = frame.columns[expr.index];
      return frame.rows.empty() ? column : column.Gather(frame.rows, arena);
    }
    case Expr::Kind::kParameter: {
      const Vector column = frame.parameters->column(expr.index);
      if (frame.parameter_rows.size() != 1) return column.Gather(frame.parameter_rows, arena);
      return column.Slice(frame.parameter_rows[0], 1).Broadcast(frame.size);
    }
    case Expr::Kind::kCall:
      return EvaluateCall(expr, frame, arena);
    case Expr::Kind::kAnd:
    case Expr::Kind::kOr:
      return EvaluateConnective(expr, frame, arena);
    case Expr::Kind::kCase:
      return EvaluateCase(expr, frame, arena);
    case Expr::Kind::kCoalesce:
      return EvaluateCoalesce(expr, frame, arena);
    case Expr::Kind::kAny:
    case Expr::Kind::kAll:
      return EvaluateQuantifier(expr, frame, arena);
    case Expr::Kind::kConstant:
      break;
  }
  return Vector::Constant(expr.type, expr.value.datum(), frame.size, arena);
}

Vector EvaluateLarge(const Expr& expr, const Frame& frame, Arena& arena) {
  const size_t at_once = std::max<size_t>(kMaxValuesAtOnce / expr.nodes, 1);
  Vector result = Vector::Allocate(expr.type, frame.size, arena);
  Arena scratch;
  for (RowIndexes rest = Pending(frame, arena).inputs(); !rest.empty(); scratch.Reset()) {
    const RowIndexes inputs = rest.first(std::min(at_once, rest.size()));
    rest = rest.subspan(inputs.size());
    const Vector part = EvaluatePart(expr, frame, inputs, scratch);
    for (uint32_t i = 0; i < inputs.size(); ++i) {
      if (part.state(i) == RowState::kValue) {
        result.Set(inputs[i], part.GetDatum(i).CopyTo(arena));
      } else {
        result.SetState(inputs[i], part.state(i));
      }
    }
  }
  return result;
}

}  // namespace

Vector Evaluate(const Expr& expr, const Frame& frame, Arena& arena) {
  const bool large = frame.size > 1 && size_t{expr.nodes} * frame.size > kMaxValuesKept;
  return large ? EvaluateLarge(expr, frame, arena) : EvaluateNode(expr, frame, arena);
}

}  // namespace weir
