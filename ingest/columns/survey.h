// Looks over a source's records to learn what nobody declared: its columns, their types, and how
// it writes numbers and dates.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/columns/batch.h"
#include "ingest/columns/field_matcher.h"
#include "ingest/columns/profile.h"
#include "ingest/columns/spelling.h"
#include "ingest/connector.h"

namespace weir {

class Survey final : private CellSink {
 public:
  // Looks at every field.
  explicit Survey(Spelling given) : given_(std::move(given)) {}
  // Looks at the columns of numbers and times only.
  Survey(Spelling given, const Schema& declared, const WantedFields& wanted);

  void Add(const Parcel& parcel);
  // Whether it has seen no names yet.
  bool empty() const { return !has_names_; }

  // Throws an Error if there are no columns or too many, or if one could be read in two ways.
  Schema InferSchema() const;
  // As in Source.
  std::vector<std::string> Notices() const;

  // Whether some column has numbers or dates that the given spelling cannot read.
  bool NeedsSpellings(const Schema& schema) const;
  // The given spelling for each column, completed with what the values settle.
  std::vector<Spelling> SpellingsFor(const Schema& schema) const;

 private:
  struct Field {
    std::string name;
    ColumnProfile profile;
    uint64_t last_list = 0;  // The last list of names that it was found in.
  };

  void OnNames(std::span<const std::string_view> names) override;
  void OnRecord(const char* record, std::span<const Cell> cells) override;
  void OnReject(const char* record, std::string_view reason) override;
  Arena& arena() override { return arena_; }

  void Discover(std::span<const std::string_view> names);
  uint32_t FindOrAddField(std::string_view name);
  std::vector<std::string> ColumnNames() const;
  // Null for a column that is not read from a field.
  std::vector<const ColumnProfile*> ProfilesOf(const Schema& schema) const;
  std::optional<char> DecimalMarkOf(const ColumnProfile& profile) const;
  DateOrder DateOrderOf(const ColumnProfile& profile) const;
  TypeId TypeOf(const Field& column) const;

  Spelling given_;
  std::optional<FieldMatcher> declared_;
  // Of all declared columns, until a field is found to name one of them.
  std::optional<FieldMatcher> unmatched_;
  std::string first_name_;
  std::vector<Field> fields_;
  absl::flat_hash_map<std::string, uint32_t> positions_;  // In fields_, by exact name.
  absl::flat_hash_map<std::string, uint32_t> lower_positions_;
  uint64_t lists_ = 0;
  // For each cell of the current records, its field or FieldMatcher::kNone.
  std::vector<uint32_t> targets_;
  Arena arena_;
  const Parcel* parcel_ = nullptr;
  std::string first_reject_;
  bool has_names_ = false;
  bool has_too_many_ = false;
  bool separates_with_commas_ = false;
};

}  // namespace weir
