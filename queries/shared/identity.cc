#include "queries/shared/identity.h"

#include <absl/container/inlined_vector.h>
#include <xxhash.h>

#include <algorithm>

#include "core/columns/packed_row.h"
#include "core/expressions/template.h"
#include "core/types/regex.h"

namespace weir {
namespace {

// Valid until the next call.
std::span<const Datum> AppendForm(const Expr& expr, std::string& out) {
  thread_local std::vector<Datum> constants;
  constants.clear();
  Fingerprint(expr, out, constants);
  return constants;
}

}  // namespace

void Identity::Write(Datum value) {
  const size_t start = out_.size();
  if (value.type() == TypeId::kRegex && !value.is_null()) {
    const Regex& regex = *value.As<const Regex*>();
    PackValue(Datum::Of(Text(regex.pattern())), out_);
  } else {
    PackValue(value, out_);
  }
  constants_hash_ += XXH3_64bits(&out_[start], out_.size() - start);
  Write(value.type());
}

void Identity::Write(FormOf form) { AppendForm(form.expr, out_); }

void Identity::Write(const ExprPtr& expr) {
  if (!expr) {
    out_.push_back('-');
    return;
  }
  const size_t start = out_.size();
  if (expr->kind != Expr::Kind::kAnd) {
    out_.push_back('e');
    for (const Datum constant : AppendForm(*expr, out_)) Write(constant);
    return;
  }
  absl::InlinedVector<std::string, 4> terms;
  for (const ExprPtr& term : expr->arguments) {
    Write(term);
    terms.push_back(out_.substr(start));
    out_.resize(start);
  }
  std::ranges::sort(terms);
  Add('&', terms);
}

void Identity::Write(const ClockPtr& clock) {
  Write(clock != nullptr);
  if (clock) Add(clock->kind, clock->stream, clock->window, clock->inputs, clock->micros);
}

void Identity::Write(const AggregateCall& call) {
  Add(call.function, call.type, call.arguments, call.constants, call.filter, call.distinct,
      call.order);
}

void Identity::Write(const OverCall& call) {
  Add(call.kind, call.call, call.offset, call.by_rows, call.start.kind, call.start.distance,
      call.end.kind, call.end.distance);
}

}  // namespace weir
