// docs/functions.md is written from the registry, and its examples are tests.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <fstream>
#include <sstream>

#include "core/functions/registry.h"
#include "stems/aggregates/aggregate.h"
#include "tests/support/sql_table.h"

namespace weir {
namespace {

constexpr const char* kPage = WEIR_SOURCE_DIR "/docs/functions.md";
constexpr std::string_view kIntroduction = R"(# Functions and operators

These behave as in PostgreSQL 15, apart from the differences in [Types](types.md). The result is
NULL if an argument is, unless the description says otherwise. In a signature, `T` is one type
throughout, `any` is any type, and `regex` is text that holds a regular expression.

This page is generated from the function registry, and each example is a test.
)";

constexpr std::string_view kAggregatesIntroduction =
    R"(Aggregates pass over NULL arguments, and give NULL when there are no others; the counts give 0. Each
takes `FILTER (WHERE ...)`, and all but those written with `WITHIN GROUP` take `DISTINCT` and
`ORDER BY`. Without `ORDER BY`, rows count in their order of arrival, but in a window one that came
out of time order may count in its place in time. Where the input takes rows back, floats are summed
exactly and rounded once. Unlike in PostgreSQL, `real` is summed in double precision, `avg` of floats
overflows only if their sum does, and `min` and `max` take any type.

The examples are over five rows, in which `n` is 2, 1, 2, 7 and NULL, and `s` is `a` to `e`.

)";

SqlTable AggregateExamples() {
  return SqlTable({{"n", TypeId::kInt32}, {"s", TypeId::kText}},
                  {{"2", "a"}, {"1", "b"}, {"2", "c"}, {"7", "d"}, {std::nullopt, "e"}});
}

bool IsAggregate(const Function& function) { return function.kernel == nullptr; }

// Overloads that share a description.
struct Entry {
  const Function* documented = nullptr;
  std::vector<const Function*> overloads;
};

struct Section {
  std::string_view title;
  std::vector<Entry> entries;
};

// An overload with no text of its own belongs to the last entry of its name.
std::vector<Section> Sections() {
  std::vector<Section> sections;
  std::vector<const Function*> functions;
  for (const Function& function : Registry::Builtin().functions()) functions.push_back(&function);
  functions.insert(functions.end(), AllAggregates().begin(), AllAggregates().end());
  for (const Function* listed : functions) {
    const Function& function = *listed;
    auto section = std::ranges::find(sections, function.section, &Section::title);
    if (section == sections.end()) section = sections.insert(section, {function.section});
    std::vector<Entry>& entries = section->entries;
    const auto entry = std::find_if(entries.rbegin(), entries.rend(), [&](const Entry& other) {
      const FunctionDoc& doc = other.documented->doc;
      return doc.name == function.doc.name &&
             (function.doc.summary.empty() || doc.summary == function.doc.summary);
    });
    // It is a part of what docs/sql.md describes.
    if (entry == entries.rend() && function.doc.internal && function.doc.summary.empty()) continue;
    (entry == entries.rend() ? entries.emplace_back(Entry{&function}) : *entry)
        .overloads.push_back(&function);
  }
  return sections;
}

std::string SlotName(const Slot& slot) {
  if (slot.kind == Slot::Kind::kExact) return ToString(slot.type);
  if (slot.kind == Slot::Kind::kAny) return "any";
  return slot.kind == Slot::Kind::kArray ? "T[]" : "T";
}

// With `generic` written as T, except as the result of a test.
std::string Signature(const Function& function, std::string_view generic = {}) {
  const auto name_of = [&](const Slot& slot) {
    return SlotName(slot) == generic ? "T" : SlotName(slot);
  };
  std::vector<std::string> types;
  std::ranges::transform(function.parameters, std::back_inserter(types), name_of);
  if (function.variadic) types.back() += ", ...";
  const std::string_view name = function.doc.name;
  std::string call = fmt::format("{}({})", name, fmt::join(types, ", "));
  if (IsAggregate(function) && static_cast<const AggregateFunction&>(function).ordered_set) {
    call = fmt::format("{}({}) WITHIN GROUP (ORDER BY {})", name,
                       fmt::join(types.begin() + 1, types.end(), ", "), types[0]);
  } else if (std::isalpha(name[0]) == 0 || name == "not" || name.starts_with("is ")) {
    call = types.size() == 2         ? fmt::format("{} {} {}", types[0], name, types[1])
           : name.starts_with("is ") ? fmt::format("{} {}", types[0], name)
                                     : fmt::format("{} {}", name, types[0]);
  }
  const bool is_test = function.result.type == TypeId::kBool;
  return fmt::format("`{} → {}`", call, is_test ? "boolean" : name_of(function.result));
}

// Many overloads that differ in one type are written once.
std::string Signatures(const Entry& entry) {
  std::vector<std::string> lines;
  std::vector<std::string> types;
  std::vector<std::string> shapes;
  for (const Function* function : entry.overloads) {
    lines.push_back(Signature(*function));
    const auto& parameters = function->parameters;
    types.push_back(parameters.empty() ? "" : SlotName(parameters[0]));
    shapes.push_back(Signature(*function, types.back()));
  }
  if (lines.size() > 3 && std::ranges::count(shapes, shapes[0]) == std::ssize(shapes)) {
    std::ranges::replace(types, std::string("T[]"), std::string("arrays"));
    return fmt::format("{}<br>for {}", shapes[0], fmt::join(types, ", "));
  }
  return fmt::format("{}", fmt::join(lines, "<br>"));
}

std::string Cell(std::string_view text) {
  std::string cell;
  for (const char c : text) cell += c == '|' ? "\\|" : std::string(1, c == '\n' ? ' ' : c);
  return cell;
}

std::string Page() {
  std::string page(kIntroduction);
  for (const Section& section : Sections()) {
    page += fmt::format("\n## {}\n\n", section.title);
    if (IsAggregate(*section.entries[0].documented)) page += kAggregatesIntroduction;
    page += "| Signature | Description | Example | Result |\n|---|---|---|---|\n";
    for (const Entry& entry : section.entries) {
      const FunctionDoc& doc = entry.documented->doc;
      page += fmt::format("| {} | {} | `{}` | `{}` |\n", Cell(Signatures(entry)), Cell(doc.summary),
                          Cell(doc.example), Cell(doc.result));
    }
  }
  return page;
}

TEST(FunctionReference, IsUpToDate) {
  if (std::getenv("WEIR_UPDATE_DOCS") != nullptr) std::ofstream(kPage) << Page();
  std::ostringstream committed;
  committed << std::ifstream(kPage).rdbuf();
  EXPECT_TRUE(committed.str() == Page())
      << "docs/functions.md is stale. To write it again, run:\n  WEIR_UPDATE_DOCS=1 "
         "build/release/tests/queries_test --gtest_filter='FunctionReference.*'";
}

TEST(FunctionReference, EveryEntryHasAnExampleThatGivesItsResult) {
  SqlTable table;
  for (const Section& section : Sections()) {
    for (const Entry& entry : section.entries) {
      const FunctionDoc& doc = entry.documented->doc;
      SCOPED_TRACE(fmt::format("{}: {}", Signature(*entry.documented), doc.example));
      EXPECT_NE(doc.summary, "");
      if (IsAggregate(*entry.documented)) {
        EXPECT_EQ(AggregateExamples().Aggregate(doc.example), doc.result);
        continue;
      }
      const ExprPtr expr = table.Plan(doc.example);
      EXPECT_EQ(expr->kind, Expr::Kind::kConstant);
      EXPECT_EQ(Show(table.Evaluate(*expr), 0), doc.result);
    }
  }
}

}  // namespace
}  // namespace weir
