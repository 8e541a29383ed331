// Lets queries that join the same streams on the same keys store each row once.
//
// An input is pooled if it is one branch that cannot fail. Its filter then moves behind the join,
// where the output's grouped filter indexes it with the rest of the condition, and the join gets
// every column that any query needs. Rows are admitted by a few filters that cover all those.
#pragma once

#include <absl/container/flat_hash_map.h>
#include <absl/container/inlined_vector.h>
#include <absl/functional/function_ref.h>

#include <cstdint>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "queries/shared/stream.h"
#include "stems/joins/join_operator.h"

namespace weir {

// Holds wherever `filter` does, which cannot fail. Filters that differ only in the constants of
// their ranges give few different results.
ExprPtr Loosen(const ExprPtr& filter);

// The input columns and the admission filters of one JoinOperator.
class JoinPool {
 public:
  using FilterId = uint32_t;
  struct Port {
    bool pooled = false;
    // The column of the operator's output for each column of the stream that it has.
    absl::flat_hash_map<uint32_t, uint32_t> places;
    size_t filters = 0;
  };

  JoinPool(JoinOperator& op, std::vector<Port> ports) : op_(op), ports_(std::move(ports)) {}

  JoinOperator& op() const { return op_; }
  // A row that passes several of such a port's filters must be sent once.
  bool IsPooled(uint32_t port) const { return ports_[port].pooled; }

  // `column` of the stream that `part` reads for a pooled port, as a column of `output`. It is
  // added if it is new.
  ExprPtr AddColumn(uint32_t port, const Part& part, const ExprPtr& column, Stream& output);

  // Takes a use of a filter that admits all that `filter` does. While a port has few, it is exact.
  FilterId AcquireFilter(uint32_t port, const ExprPtr& filter);
  void ReleaseFilter(FilterId id);

  // Hands a use of the filter to a new member. `add_part` is called if its intake lacks the filter.
  void Admit(MemberId member, IntakeId intake, FilterId id,
             absl::FunctionRef<Part(const ExprPtr&)> add_part);
  // Returns the parts that no member needs any more.
  Parts DropMember(MemberId member, IntakeId intake);
  // What admits a member's rows, given its intake's parts, which admit none for pooled ports.
  Parts PartsOf(MemberId member, IntakeId intake, const Parts& of_intake) const;

 private:
  struct AdmissionFilter {
    uint32_t port = 0;
    ExprPtr condition;
  };
  struct Admission {
    Part part;
    uint32_t members = 0;
  };

  std::string_view KeyOf(uint32_t port, const ExprPtr& filter);

  JoinOperator& op_;
  std::vector<Port> ports_;
  InternTable<AdmissionFilter> filters_;
  absl::flat_hash_map<std::pair<IntakeId, FilterId>, Admission> admissions_;
  std::vector<absl::InlinedVector<FilterId, 4>> filters_of_member_;
  std::string key_;
};

}  // namespace weir
