#include "queries/tables/table_lookup.h"

#include <optional>
#include <utility>
#include <vector>

#include "queries/tables/hash_probe.h"
#include "queries/tables/row_filters.h"

namespace weir {
namespace {

class Lookup final : public Expander {
 public:
  Lookup(TableLookup spec, const LookupTerms& terms, std::shared_ptr<Table> table,
         const StreamSettings& settings)
      : spec_(std::move(spec)), table_(std::move(table)), scratch_(settings.seats) {
    if (!terms.equalities.empty()) probe_.emplace(terms, *table_);
    if (probe_ && (terms.finds_one || terms.others.empty())) return;
    filters_ = std::make_shared<RowFilters>(spec_.condition, terms, *table_,
                                            probe_ ? &probe_->index() : nullptr, settings);
    table_->Attach(filters_);
  }

  void Expand(const Changes& input, size_t seat, Output output, Fail fail) const override {
    Scratch& scratch = scratch_[seat];
    JoinedRows joined(spec_, table_->rows(), input, scratch.output, output, fail);
    if (uses_filters()) {
      filters_->Join(input.rows, seat, joined);
    } else {
      probe_->Join(input.rows, scratch.tests, joined);
    }
    joined.Finish();
  }

  bool IsStale() const override { return uses_filters() && filters_->IsStale(); }
  void Refresh() override {
    if (filters_) filters_->Refresh();
  }

 private:
  struct Scratch {
    Arena tests;
    Arena output;
  };

  bool uses_filters() const { return filters_ && filters_->in_use(); }

  TableLookup spec_;
  std::shared_ptr<Table> table_;
  std::optional<HashProbe> probe_;
  std::shared_ptr<RowFilters> filters_;
  mutable std::vector<Scratch> scratch_;  // By seat.
};

}  // namespace

std::unique_ptr<Expander> MakeExpander(const TableLookup& spec, const LookupTerms& terms,
                                       std::shared_ptr<Table> table,
                                       const StreamSettings& settings) {
  return std::make_unique<Lookup>(spec, terms, std::move(table), settings);
}

}  // namespace weir
