// array_agg and string_agg.
#include <absl/container/flat_hash_map.h>

#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "core/types/array.h"
#include "core/types/text.h"
#include "stems/aggregates/adapter.h"
#include "stems/aggregates/functions/families.h"
#include "stems/aggregates/state/keys.h"

namespace weir {
namespace {

// Packed rows in order of arrival. Taking one back removes its oldest copy.
class RowLog {
 public:
  void Add(std::string_view row, int diff) {
    ByteWriter(diff > 0 ? added_ : removed_).WriteBytes(row);
    if (removed_.size() * 2 <= added_.size()) return;
    RowLog rest;
    for (const std::string_view kept : Rows()) rest.Add(kept, 1);
    added_.swap(rest.added_);
    removed_.swap(rest.removed_);
  }

  // Valid until the next change.
  std::vector<std::string_view> Rows() const {
    absl::flat_hash_map<std::string_view, int64_t, std::hash<std::string_view>> to_skip;
    for (ByteReader log(removed_); !log.empty();) ++to_skip[log.ReadBytes()];
    std::vector<std::string_view> rows;
    for (ByteReader log(added_); !log.empty();) {
      const std::string_view row = log.ReadBytes();
      const auto skip = to_skip.empty() ? to_skip.end() : to_skip.find(row);
      if (skip == to_skip.end()) {
        rows.push_back(row);
      } else if (--skip->second == 0) {
        to_skip.erase(skip);
      }
    }
    return rows;
  }

  size_t bytes() const { return added_.capacity() + removed_.capacity() - kInlineBytes; }

 private:
  inline static const size_t kInlineBytes = 2 * std::string().capacity();

  std::string added_;
  std::string removed_;
};

// `Joiner` says which rows count, how much each adds to the result, and what the result is.
template <typename Joiner>
struct List {
  struct State {
    size_t bytes() const { return log.bytes(); }

    RowLog log;
    int64_t result_bytes = 0;  // Joiner::Size of all rows.
  };

  void Append(State& state, std::string_view row, int diff) const {
    const std::optional<size_t> size = joiner.Size(keys, row);
    if (!size) return;
    state.result_bytes += diff * static_cast<int64_t>(*size);
    // With nothing ever taken back, a result that is too large stays so.
    if (retracts || !joiner.TooLarge(state.result_bytes)) state.log.Add(row, diff);
  }
  void Add(State& state, const Batch& input, uint32_t row, int diff) const {
    Append(state, keys.Read(input, row), diff);
  }
  void Merge(State& to, const State& from) const {
    const int64_t result_bytes = to.result_bytes + from.result_bytes;
    for (const std::string_view row : from.log.Rows()) Append(to, row, 1);
    to.result_bytes = result_bytes;
  }
  RowResult<Datum> Finish(const State& state, Arena& arena) const {
    if (joiner.TooLarge(state.result_bytes)) return RowState::kValueTooLarge;
    std::vector<std::string_view> rows = state.log.Rows();
    if (rows.empty()) return std::nullopt;
    if (sorted_fields > 0) {
      // Where rows can be taken back, the order of their arrival depends on the steps.
      std::ranges::stable_sort(rows, [&](std::string_view a, std::string_view b) {
        return retracts ? keys.Less(a, b) : keys.Compare(a, b, sorted_fields) < 0;
      });
    }
    const Datum result = joiner.Join(keys, rows, arena);
    if (result.bytes().size() > kMaxValueBytes) return RowState::kValueTooLarge;
    return result;
  }
  static void Save(const State& state, ByteWriter& out) {
    const std::vector<std::string_view> rows = state.log.Rows();
    out.Write(state.result_bytes);
    out.Write(rows.size());
    for (const std::string_view row : rows) out.WriteBytes(row);
  }
  static void Load(State& state, ByteReader& in) {
    state.result_bytes = in.Read<int64_t>();
    for (auto left = in.Read<size_t>(); left > 0; --left) state.log.Add(in.ReadBytes(), 1);
  }

  RowKeys keys;
  size_t sorted_fields;
  Joiner joiner;
  bool retracts;
};

struct ArrayJoiner {
  ArrayJoiner(const AggregateCall& call, RowKeys& keys)
      : element(keys.Include({call.arguments[0]})) {}

  std::optional<size_t> Size(const RowKeys& keys, std::string_view row) const {
    return sizeof(uint32_t) + keys.Field(row, element).bytes().size();
  }
  static bool TooLarge(size_t size) { return size > kMaxValueBytes; }
  Datum Join(const RowKeys& keys, std::span<const std::string_view> rows, Arena& arena) const {
    std::vector<Datum> elements;
    elements.reserve(rows.size());
    for (const std::string_view row : rows) elements.push_back(keys.Field(row, element));
    return Datum::Of(MakeArray(keys.types()[element].id, elements, arena));
  }

  uint32_t element;
};

// Each value but the first follows the separator of its own row.
struct TextJoiner {
  TextJoiner(const AggregateCall& call, RowKeys& keys)
      : value(keys.Include({call.arguments[0]})), separator(keys.Include({call.arguments[1]})) {}

  std::optional<size_t> Size(const RowKeys& keys, std::string_view row) const {
    const Datum text = keys.Field(row, value);
    if (text.is_null()) return std::nullopt;
    return text.bytes().size() + keys.Field(row, separator).bytes().size();
  }
  // The size counts one separator that is not written.
  static bool TooLarge(size_t size) { return size > 2 * kMaxValueBytes; }
  Datum Join(const RowKeys& keys, std::span<const std::string_view> rows, Arena& arena) const {
    std::string text(keys.Field(rows[0], value).bytes());
    for (const std::string_view row : rows.subspan(1)) {
      text += keys.Field(row, separator).bytes();
      text += keys.Field(row, value).bytes();
    }
    return Datum::Of(arena.Copy(text));
  }

  uint32_t value;
  uint32_t separator;
};

template <typename Joiner>
std::unique_ptr<Accumulators> Make(const AggregateCall& call, std::span<const Type> input,
                                   bool retracts) {
  RowKeys keys(input);
  for (const SortKey& key : call.order) keys.Include(key);
  const size_t sorted_fields = keys.fields().size();
  const Joiner joiner(call, keys);
  return Accumulate(call, List<Joiner>{std::move(keys), sorted_fields, joiner, retracts});
}

}  // namespace

void AddLists(AggregateList& list) {
  list.Add({.name = "array_agg",
            .summary = "An array of the values, NULLs included.",
            .example = "array_agg(n ORDER BY n DESC)",
            .result = "{NULL,7,2,2,1}"},
           {kElementSlot}, kArraySlot, {.order_matters = true, .make = Make<ArrayJoiner>});
  list.Add({.name = "string_agg",
            .summary = "The values, with the second argument between them.",
            .example = "string_agg(s, '-')",
            .result = "a-b-c-d-e"},
           {kSlotOf<Text>, kSlotOf<Text>}, kSlotOf<Text>,
           {.order_matters = true, .make = Make<TextJoiner>});
}

}  // namespace weir
