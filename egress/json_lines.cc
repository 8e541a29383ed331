#include "core/types/codec.h"
#include "core/types/json_text.h"
#include "egress/printer.h"

namespace weir {
namespace {

class JsonLinesPrinter : public Printer {
 public:
  explicit JsonLinesPrinter(Write write) : write_(std::move(write)) {}

  Layout LayOut(std::span<const std::string> column_names) const override {
    Layout layout;
    std::string prefix = R"(,"row":{)";
    for (const std::string& name : WithoutRepeats(column_names)) {
      if (!layout.cells.empty()) prefix = ",";
      AppendJsonString(name, prefix);
      layout.cells.push_back({prefix + ':', static_cast<uint32_t>(layout.cells.size())});
    }
    layout.suffix = (layout.cells.empty() ? prefix : "") + "}}\n";
    return layout;
  }

  void AppendStart(std::string_view query, int diff, std::string& out) const override {
    out += std::string_view(R"({"query":)");
    AppendJsonString(query, out);
    out += diff < 0 ? std::string_view(R"(,"diff":-1)") : std::string_view(R"(,"diff":1)");
  }

  void AppendValue(Datum value, std::string& out) const override { AppendJson(value, out); }

  void Print(std::string_view encoded) override { write_(encoded); }

 private:
  Write write_;
};

}  // namespace

std::unique_ptr<Printer> MakeJsonLinesPrinter(Write write) {
  return std::make_unique<JsonLinesPrinter>(std::move(write));
}

}  // namespace weir
