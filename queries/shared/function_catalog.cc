#include "queries/shared/function_catalog.h"

#include <absl/algorithm/container.h>
#include <absl/container/flat_hash_set.h>
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "queries/bind/overloads.h"

namespace weir {
namespace {

std::string Describe(const SqlFunction& function) {
  return DescribeSignature(function.name, function.signature);
}

std::string ListForms(const SqlFunctions& overloads) {
  std::vector<std::string> forms;
  for (const SqlFunction* function : overloads) forms.push_back(Describe(*function));
  return fmt::format("write {}", fmt::join(forms, " or "));
}

void CheckReplacement(const SqlFunction& old, const SqlFunction& next, Place place) {
  const auto refuse = [&](std::string_view what) {
    return Error(sqlstate::kInvalidFunctionDefinition,
                 fmt::format("cannot change {} of function {}", what, Describe(old)))
        .At(place)
        .Hint(fmt::format("use DROP FUNCTION {} first", Describe(old)));
  };
  if (old.signature.result != next.signature.result) throw refuse("the return type");
  for (size_t i = 0; i < old.parameter_names.size(); ++i) {
    const std::string& name = old.parameter_names[i];
    if (!name.empty() && name != next.parameter_names[i]) {
      throw refuse(fmt::format("the name of parameter \"{}\"", name));
    }
  }
}

}  // namespace

void FunctionCatalog::Create(CreateFunction create) {
  SqlFunction& function = create.function;
  if (const SqlFunction* old = Find(function.name, function.signature.parameters)) {
    if (!create.or_replace) {
      throw Error(sqlstate::kDuplicateFunction,
                  fmt::format("function {} already exists", Describe(*old)))
          .At(create.place)
          .Hint("use CREATE OR REPLACE FUNCTION to change it");
    }
    CheckReplacement(*old, function, create.place);
    if (UseCount(*old) > 0) throw InUse(*old, {}).At(create.place);
    RemoveUser(old->name);
    Erase(*old);
  }
  std::string name = function.name;
  const SqlFunction& added = functions_.emplace(std::move(name), std::move(function))->second;
  AddUser(ObjectKind::kFunction, added.name, added.calls);
}

void FunctionCatalog::Drop(const DropFunctions& drop) {
  SqlFunctions leaving;
  absl::flat_hash_map<const SqlFunction*, Place> places;
  absl::flat_hash_map<const SqlFunction*, size_t> leaving_uses;
  for (const DropFunctions::Target& target : drop.targets) {
    const SqlFunction* function = Find(target, drop.if_exists);
    if (function == nullptr || !places.emplace(function, target.name.place).second) continue;
    leaving.push_back(function);
    for (const SqlFunction* called : function->calls) ++leaving_uses[called];
  }
  for (const SqlFunction* function : leaving) {
    if (UseCount(*function) > leaving_uses[function]) {
      throw InUse(*function, leaving).At(places[function]);
    }
  }
  for (const SqlFunction* function : leaving) RemoveUser(function->name);
  for (const SqlFunction* function : leaving) Erase(*function);
}

SqlFunctions FunctionCatalog::Overloads(std::string_view name) const {
  SqlFunctions overloads;
  for (auto [at, end] = functions_.equal_range(name); at != end; ++at) {
    overloads.push_back(&at->second);
  }
  return overloads;
}

std::vector<std::string_view> FunctionCatalog::Names() const {
  std::vector<std::string_view> names;
  names.reserve(functions_.size());
  for (const auto& [name, function] : functions_) names.emplace_back(name);
  return names;
}

void FunctionCatalog::AddUser(ObjectKind kind, const std::string& name, const SqlFunctions& calls) {
  if (calls.empty()) return;
  users_.emplace(&name, User{kind, calls});
  for (const SqlFunction* function : calls) ++use_counts_[function];
}

void FunctionCatalog::RemoveUser(const std::string& name) {
  const auto user = users_.find(&name);
  if (user == users_.end()) return;
  for (const SqlFunction* function : user->second.calls) --use_counts_[function];
  users_.erase(user);
}

const SqlFunction* FunctionCatalog::Find(std::string_view name,
                                         std::span<const Slot> parameters) const {
  for (const SqlFunction* function : Overloads(name)) {
    if (std::ranges::equal(function->signature.parameters, parameters)) return function;
  }
  return nullptr;
}

const SqlFunction* FunctionCatalog::Find(const DropFunctions::Target& target,
                                         bool if_exists) const {
  const auto& [name, place] = target.name;
  const SqlFunctions overloads = Overloads(name);
  if (target.parameters) {
    if (const SqlFunction* function = Find(name, *target.parameters)) return function;
  } else if (overloads.size() == 1) {
    return overloads.front();
  } else if (!overloads.empty()) {
    throw Error(sqlstate::kAmbiguousFunction,
                fmt::format("function name \"{}\" is not unique", name))
        .At(place)
        .Hint(ListForms(overloads));
  }
  if (if_exists) return nullptr;
  throw Error(
      sqlstate::kUndefinedFunction,
      fmt::format(
          "function {} does not exist",
          target.parameters ? DescribeSignature(name, {.parameters = *target.parameters}) : name))
      .At(place)
      .Hint(overloads.empty() ? DidYouMean(name, Names()) : ListForms(overloads));
}

size_t FunctionCatalog::UseCount(const SqlFunction& function) const {
  const auto count = use_counts_.find(&function);
  return count == use_counts_.end() ? 0 : count->second;
}

Error FunctionCatalog::InUse(const SqlFunction& function, const SqlFunctions& leaving) const {
  absl::flat_hash_set<const std::string*> excused;
  for (const SqlFunction* other : leaving) excused.insert(&other->name);
  std::vector<std::pair<std::string_view, ObjectKind>> users;
  for (const auto& [name, user] : users_) {
    if (absl::c_linear_search(user.calls, &function) && !excused.contains(name)) {
      users.emplace_back(*name, user.kind);
    }
  }
  const auto [name, kind] = std::ranges::min(users);
  return Error(sqlstate::kDependentObjects, fmt::format("{} \"{}\" depends on function {}",
                                                        KindName(kind), name, Describe(function)))
      .Hint(fmt::format("drop {} first, or give the new definition another name",
                        users.size() == 1 ? fmt::format("that {}", KindName(kind))
                                          : fmt::format("all {} of its users", users.size())));
}

void FunctionCatalog::Erase(const SqlFunction& function) {
  use_counts_.erase(&function);
  auto at = functions_.lower_bound(function.name);
  while (&at->second != &function) ++at;
  functions_.erase(at);
}

}  // namespace weir
