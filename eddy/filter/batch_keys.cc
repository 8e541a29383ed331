#include "eddy/filter/batch_keys.h"

namespace weir {

void BatchKeys::Reset(const Terms& terms, const Batch& batch) {
  terms_ = &terms;
  batch_ = &batch;
  for (const TermId term : touched_) known_[term] = {};
  touched_.clear();
  known_.resize(terms.term_limit());
  arena_.Reset();
}

const KeyColumn* BatchKeys::Ask(TermId term) {
  Known& known = known_[term];
  if (known.keys != nullptr) return known.keys;
  const Term& about = (*terms_)[term];
  if (!about.is_shared) return nullptr;
  if (about.is_column || known.times_asked >= batch_->size) return &Compute(term);
  if (known.times_asked++ == 0) touched_.push_back(term);
  return nullptr;
}

const KeyColumn& BatchKeys::Compute(TermId term) {
  auto* keys = arena_.Allocate<KeyColumn>(1);
  *keys = terms_->Compute(term, *batch_, arena_);
  known_[term].keys = keys;
  touched_.push_back(term);
  return *keys;
}

}  // namespace weir
