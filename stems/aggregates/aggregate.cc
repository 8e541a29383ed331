#include "stems/aggregates/aggregate.h"

#include <map>
#include <utility>

#include "stems/aggregates/functions/families.h"

namespace weir {
namespace {

struct Builtins {
  Builtins() {
    AddCounts(list);
    AddSums(list);
    AddExtremes(list);
    AddVariances(list);
    AddLists(list);
    AddPercentiles(list);
    AddMode(list);
    AddApproximateCount(list);
    for (const AggregateFunction& function : list.functions()) {
      all.push_back(&function);
      overloads[function.doc.name].push_back(&function);
    }
  }

  static const Builtins& Get() {
    static const Builtins builtins;
    return builtins;
  }

  AggregateList list;
  std::vector<const Function*> all;
  std::map<std::string_view, std::vector<const Function*>> overloads;
};

}  // namespace

void AggregateList::Add(const FunctionDoc& doc, std::vector<Slot> parameters, Slot result,
                        const AggregateFunction& traits) {
  AggregateFunction& function = functions_.emplace_back(traits);
  function.doc = doc;
  function.section = "Aggregates";
  function.parameters = std::move(parameters);
  function.result = result;
}

std::span<const Function* const> AggregateOverloads(std::string_view name) {
  const auto& overloads = Builtins::Get().overloads;
  const auto found = overloads.find(name);
  if (found == overloads.end()) return {};
  return found->second;
}

std::span<const Function* const> AllAggregates() { return Builtins::Get().all; }

}  // namespace weir
