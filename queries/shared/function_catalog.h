// The SQL functions that exist, and what uses each. A user holds an inlined copy of the body, so a
// function in use can be neither replaced nor dropped.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <map>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "queries/plan.h"
#include "queries/sql_function.h"

namespace weir {

// A method that throws has changed nothing.
class FunctionCatalog {
 public:
  void Create(CreateFunction create);
  void Drop(const DropFunctions& drop);

  SqlFunctions Overloads(std::string_view name) const;
  std::vector<std::string_view> Names() const;

  // A user is known by the address of its name, which stays in place until it is removed. One that
  // calls nothing takes no room.
  void AddUser(ObjectKind kind, const std::string& name, const SqlFunctions& calls);
  void RemoveUser(const std::string& name);

 private:
  struct User {
    ObjectKind kind = ObjectKind::kQuery;
    SqlFunctions calls;
  };

  const SqlFunction* Find(std::string_view name, std::span<const Slot> parameters) const;
  // Null if there is none and `if_exists`.
  const SqlFunction* Find(const DropFunctions::Target& target, bool if_exists) const;
  size_t UseCount(const SqlFunction& function) const;
  // Names a user of the function, which must have one that is not `leaving`.
  Error InUse(const SqlFunction& function, const SqlFunctions& leaving) const;
  void Erase(const SqlFunction& function);

  std::multimap<std::string, SqlFunction, std::less<>> functions_;
  absl::flat_hash_map<const std::string*, User> users_;
  absl::flat_hash_map<const SqlFunction*, size_t> use_counts_;
};

}  // namespace weir
