#include "eddy/filter/batch_keys.h"

namespace weir {

void BatchKeys::Reset(const Terms& terms, const Batch& batch) {
  terms_ = &terms;
  batch_ = &batch;
  for (const TermId term : touched_) {
    known_[term] = nullptr;
    is_known_[term] = false;
    times_asked_[term] = 0;
  }
  touched_.clear();
  known_.resize(terms.term_limit());
  times_asked_.resize(terms.term_limit());
  is_known_.resize(terms.term_limit());
  arena_.Reset();
}

const KeyColumn* BatchKeys::Ask(TermId term) {
  const Term& about = (*terms_)[term];
  if (!about.is_shared) return nullptr;
  if (known_[term] != nullptr) return known_[term];
  // Asking for a row costs a few times what computing it among all the others does.
  if (about.is_column || times_asked_[term] * 2 >= batch_->size) return &Compute(term);
  if (times_asked_[term]++ == 0) touched_.push_back(term);
  return nullptr;
}

const KeyColumn& BatchKeys::Compute(TermId term) {
  auto* keys = arena_.Allocate<KeyColumn>(1);
  *keys = terms_->Compute(term, *batch_, arena_);
  known_[term] = keys;
  is_known_[term] = true;
  touched_.push_back(term);
  return *keys;
}

}  // namespace weir
