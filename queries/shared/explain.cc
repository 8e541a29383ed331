#include "queries/shared/explain.h"

#include <fmt/format.h>

#include <map>

namespace weir {
namespace {

std::string Count(size_t count, std::string_view one, std::string_view many) {
  return fmt::format("{} {}", count, count == 1 ? one : many);
}

class PartExplainer {
 public:
  PartExplainer(const Part& part, size_t depth, std::vector<std::string>& lines)
      : stream_(*part.stream),
        filters_(stream_.plan.filters()),
        terms_(filters_.terms()),
        slot_(part.slot),
        member_(part.member),
        depth_(depth),
        lines_(lines) {}

  void Explain() {
    const std::string others = Count(filters_.size() - 1, "other filter", "other filters");
    if (stream_.node == nullptr) {
      Say(fmt::format("{} {}: one pass, shared with {}",
                      stream_.table ? "Table" : (stream_.query != nullptr ? "Query" : "Stream"),
                      stream_.definition.name, others));
    } else {
      ExplainMember(*stream_.node);
    }
    ExplainIndex();
    ExplainTests();
    ExplainOutput();
    if (const OperatorNode* node = stream_.node) {
      const IntakeId intake = node->members[member_].intake;
      const Parts& parts = node->intakes[intake].parts;
      for (const Part& input : node->joins ? node->joins->PartsOf(member_, intake, parts) : parts)
        PartExplainer(input, depth_ + 1, lines_).Explain();
    }
  }

 private:
  void Say(const std::string& line) { lines_.push_back(std::string(2 * depth_, ' ') + line); }

  void ExplainMember(const OperatorNode& node) {
    const Member& member = node.members[member_];
    Say(fmt::format("{}{}{}: state shared with {}; one operator for {}", node.kind,
                    member.description.empty() ? "" : ", ", member.description,
                    Count(node.intakes[member.intake].queries - 1, "other query", "other queries"),
                    Count(node.intakes.size(), "input", "inputs")));
  }

  std::string Sql(TermId term) const { return terms_.ToSql(term, stream_.definition.schema); }

  std::string_view IndexKind(Access access, TermId term) const {
    const Keying keying = terms_.keying(term);

    if (keying == Keying::kAddressHigh || keying == Keying::kAddressLow) return "networks";
    if (access == Access::kLiterals) return "literals";
    return access == Access::kHash ? "hash" : "ranges";
  }

  void ExplainIndex() {
    const Segment& segment = filters_.SegmentOf(slot_);
    const size_t before = lines_.size();
    std::vector<std::string> columns;
    for (const TermId term : segment.points.ColumnsOf(slot_)) columns.push_back(Sql(term));
    if (!columns.empty()) Say(fmt::format("  Index: hash on {}", fmt::join(columns, ", ")));
    for (const Tree::Path& path : segment.tree.PathsTo(slot_)) {
      std::vector<std::string> levels;
      for (const auto& [access, term] : path)
        levels.push_back(fmt::format("{} on {}", IndexKind(access, term), Sql(term)));
      if (levels.empty()) levels.emplace_back("none; every row is a candidate");
      Say(fmt::format("  Index: {}", fmt::join(levels, ", then ")));
    }
    for (const TermId term : segment.scan.TermsOf(slot_))
      Say(fmt::format("  Index: none; every row is scanned for {}", Sql(term)));
    if (lines_.size() == before) Say("  Index: none; no row can match");
  }

  void ExplainTests() {
    std::map<TermId, uint32_t> own_uses;
    filters_.filter(slot_).ForEachAtom([&](const FilterNode& atom) { ++own_uses[atom.term]; });
    for (const auto& [term, uses] : own_uses) {
      const Keying keying = terms_.keying(term);
      if (keying == Keying::kAddressForm || keying == Keying::kAddressLow) continue;
      std::string line =
          fmt::format("  Test: {}{}", keying == Keying::kContents ? "literals in " : "", Sql(term));
      if (const uint32_t others = terms_.uses(term) - uses; others > 0) {
        line += fmt::format("; shared with {}", Count(others, "other test", "other tests"));
      }
      if (const uint32_t alike = terms_.terms_of(terms_[term].op) - 1; alike > 0) {
        line += fmt::format("; vectorised with {} other constants",
                            Count(alike, "test that has", "tests that have"));
      }
      Say(line);
    }
  }

  void ExplainOutput() {
    const SharedPlan::Reader& reader = stream_.plan.reader(slot_);
    const Shape& shape = stream_.plan.shapes()[reader.shape];
    std::vector<std::string> outputs;
    outputs.reserve(shape.outputs.exprs().size());
    for (size_t i = 0; i < shape.outputs.exprs().size(); ++i) {
      outputs.push_back(shape.outputs.ToSql(i, reader.parameter_row, stream_.definition.schema));
    }
    Say(fmt::format(
        "  Output: {}; shape shared with {}", fmt::join(outputs, ", "),
        Count(stream_.plan.shapes().uses(reader.shape) - 1, "other query", "other queries")));
  }

  const Stream& stream_;
  const GroupedFilter& filters_;
  const Terms& terms_;
  QuerySlot slot_;
  MemberId member_;
  size_t depth_;
  std::vector<std::string>& lines_;
};

}  // namespace

std::vector<std::string> ExplainQuery(const Query& query) {
  std::vector<std::string> lines;
  for (const Part& part : query.parts) PartExplainer(part, 0, lines).Explain();
  if (lines.empty()) lines.emplace_back("Constant: reads no stream");
  return lines;
}

}  // namespace weir
