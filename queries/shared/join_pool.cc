#include "queries/shared/join_pool.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <optional>

#include "core/expressions/logic.h"
#include "core/types/numeric.h"
#include "eddy/filter/guards.h"
#include "queries/shared/identity.h"

namespace weir {
namespace {

// A row may pass each of these, at a cost of some nanoseconds.
constexpr size_t kMostExactFilters = 8;

// The nearest of zero and the powers of two, of either sign, that is not above `value`.
double RoundDown(double value) {
  if (value == 0) return 0;
  const double power = std::ldexp(1, std::ilogb(value));
  return value > 0 ? power : (-power == value ? value : -2 * power);
}

// A rounder constant that is at most `constant`, or at least it.
std::optional<Value> Round(Datum constant, bool down) {
  return constant.Visit([&]<typename T>(T value) -> std::optional<Value> {
    if constexpr (std::is_same_v<T, Numeric>) {
      const double about = ToDouble(value);
      // The margin covers what was lost on the way to a double.
      const double margin = std::abs(about) * 1e-9;
      const double round =
          down ? std::floor(RoundDown(about - margin)) : std::ceil(-RoundDown(-about - margin));
      if (!(std::abs(about) < 1e18)) return std::nullopt;
      return Value::Of(Numeric::Of(static_cast<int64_t>(round)));
    } else if constexpr (std::is_arithmetic_v<T> && !std::is_same_v<T, bool>) {
      const auto about = static_cast<double>(value);
      // Within this a double is exact, and twice the value is in range.
      if (!(std::abs(about) <
            std::min(1e15, static_cast<double>(std::numeric_limits<T>::max()) / 2)))
        return std::nullopt;
      return Value::Of(static_cast<T>(down ? RoundDown(about) : -RoundDown(-about)));
    } else {
      return std::nullopt;
    }
  });
}

// Null where it had better be left out.
ExprPtr LoosenTerm(const ExprPtr& term) {
  if (term->kind == Expr::Kind::kAnd || term->kind == Expr::Kind::kOr) {
    ExprList kept;
    for (const ExprPtr& argument : term->arguments) {
      if (ExprPtr loose = LoosenTerm(argument)) {
        kept.push_back(std::move(loose));
      } else if (term->kind == Expr::Kind::kOr) {
        return nullptr;
      }
    }
    if (kept == term->arguments) return term;
    return kept.empty() ? nullptr : Connect(term->kind, std::move(kept));
  }
  if (term->IsCallOf("not")) return term->arguments.front()->IsCallOf("is null") ? term : nullptr;
  const std::optional<ConstantCall> call = ConstantCall::Of(*term);
  if (!call) return term;
  // Nearly every row passes an exclusion, so many of them are no better than none.
  if (call->name == "<>" || call->name == "is distinct from" || call->name.starts_with('!'))
    return nullptr;
  if (call->name != "<" && call->name != "<=" && call->name != ">" && call->name != ">=")
    return term;

  std::optional<Value> round =
      Round(call->constant, (call->name[0] == '>') != call->constant_first);
  if (!round) return nullptr;
  ExprList arguments = term->arguments;
  ExprPtr& constant = arguments[call->constant_first ? 0 : 1];
  constant = MakeConstant(std::move(*round), constant->type.WithoutModifier());
  return MakeCall(*term->function, term->type, std::move(arguments));
}

}  // namespace

ExprPtr Loosen(const ExprPtr& filter) {
  ExprPtr loose = LoosenTerm(filter);
  return loose ? loose : MakeBool(true);
}

ExprPtr JoinPool::AddColumn(uint32_t port, const Part& part, const ExprPtr& column,
                            Stream& output) {
  Schema& schema = output.definition.schema;
  const auto [place, is_new] = ports_[port].places.try_emplace(column->index, schema.size());
  if (is_new) {
    op_.AddColumn(port, column->type);
    part.stream->plan.ShapeOf(part.slot).outputs.Append(column);
    const std::string& name = part.stream->definition.schema[column->index].name;
    schema.push_back({name + "_" + std::to_string(port + 1), column->type});
    output.sample.Clear();
  }
  return MakeColumn(place->second, column->type);
}

std::string_view JoinPool::KeyOf(uint32_t port, const ExprPtr& filter) {
  key_.clear();
  Identity(key_).Add(port, filter);
  return key_;
}

// A filter gets the same answer for as long as that is in use, so a replacement finds its member.
JoinPool::FilterId JoinPool::AcquireFilter(uint32_t port, const ExprPtr& filter) {
  ExprPtr chosen = filter;
  std::optional<FilterId> id = filters_.Find(KeyOf(port, filter));
  if (!id) {
    ExprPtr loose = Loosen(filter);
    id = filters_.Find(KeyOf(port, loose));
    if (ports_[port].filters >= kMostExactFilters) chosen = std::move(loose);
  }
  if (id) {
    filters_.Retain(*id);
    return *id;
  }
  ++ports_[port].filters;
  return filters_.Acquire(KeyOf(port, chosen), [&] { return AdmissionFilter{port, chosen}; });
}

void JoinPool::ReleaseFilter(FilterId id) {
  const uint32_t port = filters_[id].port;
  if (filters_.Release(id)) --ports_[port].filters;
}

void JoinPool::Admit(MemberId member, IntakeId intake, FilterId id,
                     absl::FunctionRef<Part(const ExprPtr&)> add_part) {
  if (member >= filters_of_member_.size()) filters_of_member_.resize(member + 1);
  filters_of_member_[member].push_back(id);
  Admission& admission = admissions_[{intake, id}];
  if (admission.members++ == 0) admission.part = add_part(filters_[id].condition);
}

Parts JoinPool::DropMember(MemberId member, IntakeId intake) {
  op_.DropMember(member);
  Parts unneeded;
  if (member >= filters_of_member_.size()) return unneeded;
  for (const FilterId id : std::exchange(filters_of_member_[member], {})) {
    const auto admission = admissions_.find({intake, id});
    if (--admission->second.members == 0) {
      unneeded.push_back(admission->second.part);
      admissions_.erase(admission);
    }
    ReleaseFilter(id);
  }
  return unneeded;
}

Parts JoinPool::PartsOf(MemberId member, IntakeId intake, const Parts& of_intake) const {
  Parts parts = of_intake;
  size_t next = 0;
  for (Part& part : parts) {
    if (IsPooled(part.stream->plan.ShapeOf(part.slot).port))
      part = admissions_.at({intake, filters_of_member_[member][next++]}).part;
  }
  return parts;
}

}  // namespace weir
