// Puts one query's plan into the graph, sharing whatever is there already.
#pragma once

#include <absl/container/inlined_vector.h>
#include <absl/functional/function_ref.h>

#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "queries/shared/graph.h"

namespace weir {

// Serves one query. If it throws, it leaves nothing behind.
class Wiring {
 public:
  using FindStream = absl::FunctionRef<Stream&(const StreamDefinition&)>;

  // `newest` gives the newest time that a stream has seen. Besides members that are new, the query
  // may use those that started at one of `earlier_starts`.
  Wiring(Graph& graph, FindStream find_stream, TimeOfStream newest,
         std::span<const Epoch> earlier_starts)
      : graph_(graph),
        find_stream_(find_stream),
        newest_(newest),
        earlier_starts_(earlier_starts) {}
  Wiring(const Wiring&) = delete;
  ~Wiring();

  // A part for each branch that has an input.
  Parts Wire(const Query& query, const SelectPlan& select);

  // Every part that was added to a stream whose rows change.
  std::span<const Part> changing_parts() const { return changing_parts_; }
  // Whether a member was added that will lack earlier rows, because its input keeps none.
  bool lacks_earlier_rows() const { return lacks_earlier_rows_; }

 private:
  // A branch in terms of the stream that it reads, which is null for a constant row.
  struct Input {
    Stream* stream = nullptr;
    MemberId member = 0;
    ExprPtr filter;
    ExprPtr filter_with_member;
    ExprList outputs;
    uint32_t port = 0;
  };
  using Inputs = absl::InlinedVector<Input, 1>;
  // What sets a member apart within its node.
  struct Request {
    const Operation& operation;
    Inputs inputs;
    std::string description;
    std::string details;  // Whatever the description leaves out.
    // Whether members with other starts and descriptions can have the same intake.
    bool shares_intake = false;
    std::string intake_details;  // What else the members of an intake have in common, if not.
    // For monitors: when it and its intake start.
    std::optional<Epoch> start;
  };
  struct SeededKey {
    std::string bytes;
    uint64_t seed = 0;  // For Station::seeds.
  };
  struct SharedJoin;
  struct SharedOuterJoin;
  struct SharedLookup;

  Input Resolve(const Branch& branch, const ExprPtr& filter, ExprList outputs);
  // `filter`, for the rows that the input's member has among those of its stream.
  static ExprPtr WithMember(const Input& input, const ExprPtr& filter);
  static ExprPtr StartOfJoin(const OperatorNode& node, MemberId member);
  Inputs ResolveBranches(const Operation& operation);
  // Each sets the stream and member of `reader`, and may rewrite its expressions.
  void ReadPlain(const Operation& operation, Input& reader);
  void ReadExpander(const Operation& operation, absl::FunctionRef<std::unique_ptr<Expander>()> make,
                    Input& reader);
  void JoinExpander(const Request& request, std::string shape,
                    absl::FunctionRef<std::unique_ptr<Expander>()> make, Input& reader);
  void ReadLookup(const Operation& operation, Input& reader);
  void ReadInnerJoin(const Operation& operation, Input& reader);
  void ReadOuterJoin(const Operation& operation, Input& reader);
  void ReadWindows(const Operation& operation, Input& reader);
  // False, with nothing done, if the operation is not for a MonitorOperator.
  bool ReadMonitors(const Operation& operation, Input& reader);
  // For an operator whose output has all of its members' aggregates, after `member_column`.
  static void ReadPool(OperatorNode& node, MemberId member, std::span<const uint32_t> aggregates,
                       Input& reader);
  // Sets the request's start to an earlier one whose monitors serve these needs, if there is one.
  bool FindEarlierStart(Request& request, std::string_view shape, std::string_view needs) const;
  // Each finds the node, and fills in the request's inputs and the member's aggregates and range.
  OperatorNode& JoinWindowPool(Request& request, WindowMember& member);
  OperatorNode& JoinSameWindows(Request& request, WindowMember& member);
  OperatorNode& FindWindows(const Request& request, std::string_view shape,
                            const OperatorInput& input, uint32_t time);

  static uint32_t StageOf(const Request& request);
  static std::string NodeKey(const Request& request, std::string_view shape);
  static SeededKey IntakeKey(const Request& request, Epoch start);
  OperatorNode& FindNode(const Request& request, std::string_view shape,
                         absl::FunctionRef<void(OperatorNode&)> set_up);
  // The member, and whether it is new.
  std::pair<MemberId, bool> Join(OperatorNode& node, const Request& request);
  static bool CanPool(const Input& input, const Request& request);
  // As Join, for a node with a JoinPool, which admits the rows that pass the filter of each pooled
  // port. `add` tells the operator of a new member.
  MemberId JoinThroughPool(OperatorNode& node, Request& request,
                           absl::FunctionRef<ExprPtr(uint32_t port)> filter_of,
                           absl::FunctionRef<void(MemberId, IntakeId)> add);
  IntakeId AddIntake(OperatorNode& node, const SeededKey& key, const Request& request);
  // With `seeded`, a changing input first gives it the rows that it has.
  Part AddPart(const Input& input, QuerySlot slot, bool seeded = true);
  int64_t NewestOf(const OperatorNode& node) const;

  Graph& graph_;
  FindStream find_stream_;
  TimeOfStream newest_;
  std::span<const Epoch> earlier_starts_;
  absl::InlinedVector<std::pair<OperatorNode*, MemberId>, 2> held_;  // Until parts use them.
  std::vector<Part> changing_parts_;
  bool lacks_earlier_rows_ = false;
};

}  // namespace weir
