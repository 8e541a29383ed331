// Plans statements against a few streams, and writes plans and errors as text to compare.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "queries/planner.h"
#include "tests/queries/outline.h"

namespace weir {

// Starts with the streams that planning.cc declares.
class Planning : public StreamNames {
 public:
  Planning();

  const StreamDefinition* Find(std::string_view name) override;
  std::vector<std::string_view> List() const override;

  template <typename Statement = SelectPlan>
  Statement Plan(std::string_view sql) {
    return std::get<Statement>(planner_.PlanStatement(sql, *this));
  }
  // Applies CREATE FUNCTION, given what follows those words.
  void Define(std::string_view function);
  // Branches as "stream: outputs | filter", joined by "; ", with calls written as (name a b).
  // An operation stands in place of a stream as "Operator(settings)[its branches]".
  std::string Branches(std::string_view select);
  // The filter that a condition on the stream s becomes.
  std::string Filter(std::string_view condition);
  // The type of an expression on the stream s.
  std::string TypeOf(std::string_view expression);
  // The text of the constant that an expression folds to.
  std::string Fold(std::string_view expression);
  // Throws if the statement is accepted.
  Error ErrorOf(std::string_view sql);
  // "<SQLSTATE> <the text at the error's place>".
  std::string Refusal(std::string_view sql);

 private:
  Planner planner_;
  std::map<std::string, StreamDefinition, std::less<>> streams_;
};

// `count` copies of `part`, in which each # is the copy's number.
std::string Repeat(std::string_view part, size_t count);

}  // namespace weir
