#include "core/functions/registry.h"

namespace weir {
namespace {

Function MakeFunction(const FunctionDoc& doc, std::string_view section, const Adapted& adapted) {
  return {.doc = doc,
          .section = section,
          .parameters = {adapted.slots.begin() + 1, adapted.slots.end()},
          .variadic = adapted.variadic,
          .result = adapted.slots.front(),
          .kernel = adapted.kernel};
}

}  // namespace

void Registry::Add(const FunctionDoc& doc, const Adapted& adapted) {
  overloads_[doc.name].push_back(&functions_.emplace_back(MakeFunction(doc, section_, adapted)));
}

void Registry::AddCast(CastContext context, const Adapted& adapted) {
  casts_[{adapted.slots[1].type.id, adapted.slots[0].type.id}] = {
      context, MakeFunction({.name = "::", .internal = true}, section_, adapted)};
}

std::span<const Function* const> Registry::Overloads(std::string_view name) const {
  const auto found = overloads_.find(name);
  if (found == overloads_.end()) return {};
  return found->second;
}

const Cast* Registry::FindCast(TypeId from, TypeId to) const {
  const auto found = casts_.find({from, to});
  return found == casts_.end() ? nullptr : &found->second;
}

}  // namespace weir
