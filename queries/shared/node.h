// A stateful operator in the shared plan, with all that use it.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "core/intern_table.h"
#include "queries/shared/join_pool.h"
#include "queries/shared/stream.h"
#include "queries/shared/window_pool.h"
#include "stems/expander.h"
#include "stems/monitors/monitor_operator.h"
#include "stems/station.h"

namespace weir {

// Counts steps. Whatever is registered between the same two has seen the same rows, and so can
// share state.
using Epoch = uint64_t;

// One set of input rows, which any number of queries may have asked for.
struct Intake {
  Parts parts;
  uint32_t queries = 0;
  const Query* latest_query = nullptr;  // To name in errors. Null once it has gone.
};

struct Member {
  IntakeId intake = 0;
  Epoch start = 0;
  std::string description;
};

// Members are used by the parts that read `output`, intakes by members, and the node by intakes.
struct OperatorNode {
  OperatorNode(StreamDefinition output_definition, const StreamSettings& settings)
      : output(std::move(output_definition), settings) {
    output.node = this;
  }

  // The columns from there on are dropped.
  void PutMemberAfter(uint32_t columns) {
    member_column = columns;
    output.definition.schema.resize(columns);
    output.definition.schema.push_back({"member", kMemberType});
  }

  static constexpr Type kMemberType = TypeId::kInt32;

  Station station;
  std::string_view kind;
  bool grows_forever = false;
  std::unique_ptr<Expander> expander;   // If it keeps no state. Its station then has no operator.
  const Stream* looked_up = nullptr;    // The table that the expander reads, if any.
  std::unique_ptr<WindowPool> windows;  // Null unless the operator is a WindowOperator.
  std::unique_ptr<OperatorPool<MonitorOperator>> monitors;  // Likewise.
  // Null unless it is a JoinOperator, whose rows go out under their intake.
  std::unique_ptr<JoinPool> joins;
  // The operator's output, with the member of each row put in at `member_column`.
  Stream output;
  uint32_t member_column = 0;
  InternTable<Intake> intakes;
  InternTable<Member> members;
};

}  // namespace weir
