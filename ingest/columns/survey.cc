#include "ingest/columns/survey.h"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "core/limits.h"
#include "ingest/bytes.h"

namespace weir {
namespace {

bool IsNumber(TypeId type) { return type >= TypeId::kInt16 && type <= TypeId::kFloat64; }
bool IsTime(TypeId type) { return type >= TypeId::kDate && type <= TypeId::kTimestampTz; }

Error Ambiguous(std::string_view column, std::string_view value, std::string_view readings) {
  return {sqlstate::kBadFileFormat,
          fmt::format("column {}: {} may {}", Excerpt(column), Excerpt(value), readings)};
}

}  // namespace

Survey::Survey(Spelling given, const Schema& declared, const WantedFields& wanted)
    : given_(std::move(given)) {
  if (!wanted.takes_others) unmatched_.emplace(wanted.names);
  std::vector<std::string> names;
  for (const Column& column : declared) {
    if (column.generated || !(IsNumber(column.type.id) || IsTime(column.type.id))) continue;
    names.push_back(column.name);
    fields_.push_back({.name = column.name});
  }
  declared_.emplace(names);
}

void Survey::Add(const Parcel& parcel) {
  parcel_ = &parcel;
  if (parcel.syntax) {
    separates_with_commas_ = parcel.syntax->separates_with_commas();
    parcel.syntax->Scan(parcel.pieces, *this);
  } else {
    OnReject(parcel.pieces.front().data(), parcel.refusal);
  }
  arena_.Reset();
}

void Survey::OnNames(std::span<const std::string_view> names) {
  if (!has_names_ && !names.empty()) first_name_ = Excerpt(names.front());
  has_names_ = has_names_ || !names.empty();
  targets_.clear();
  if (!declared_) return Discover(names);
  for (const std::string_view name : names) {
    targets_.push_back(declared_->Find(name).column);
    if (unmatched_ && unmatched_->Find(name).column != FieldMatcher::kNone) unmatched_.reset();
  }
}

// Known names go first, so that each keeps its field from one that differs in case.
void Survey::Discover(std::span<const std::string_view> names) {
  ++lists_;
  for (const std::string_view name : names) {
    const auto found = positions_.find(absl::string_view(name.data(), name.size()));
    targets_.push_back(found == positions_.end() ? FieldMatcher::kNone : found->second);
    if (found != positions_.end()) fields_[found->second].last_list = lists_;
  }
  for (size_t i = 0; i < names.size(); ++i) {
    if (targets_[i] == FieldMatcher::kNone && IsText(names[i]))
      targets_[i] = FindOrAddField(names[i]);
  }
}

// Names that differ only in case are one field, unless a record has both.
uint32_t Survey::FindOrAddField(std::string_view name) {
  if (const auto found = positions_.find(std::string(name)); found != positions_.end()) {
    return found->second;
  }
  Field field = {.name = std::string(name), .last_list = lists_};
  if (const auto found = lower_positions_.find(ToLower(name)); found != lower_positions_.end()) {
    Field& twin = fields_[found->second];
    if (std::exchange(twin.last_list, lists_) != lists_) return found->second;
    field.profile = twin.profile;  // It may hold earlier values of this name.
  }
  if (fields_.size() == kMaxColumns) {
    has_too_many_ = true;
    return FieldMatcher::kNone;
  }
  positions_.emplace(name, fields_.size());
  lower_positions_.emplace(ToLower(name), fields_.size());
  fields_.push_back(std::move(field));
  return fields_.size() - 1;
}

void Survey::OnRecord(const char* /*record*/, std::span<const Cell> cells) {
  for (size_t i = 0; i < cells.size(); ++i) {
    if (targets_[i] != FieldMatcher::kNone) fields_[targets_[i]].profile.Add(cells[i], given_);
  }
}

void Survey::OnReject(const char* record, std::string_view reason) {
  if (first_reject_.empty()) first_reject_ = fmt::format("{}: {}", parcel_->Locate(record), reason);
}

std::optional<char> Survey::DecimalMarkOf(const ColumnProfile& profile) const {
  if (given_.decimal_mark) return given_.decimal_mark;
  const auto any_column = [&](bool (ColumnProfile::Fit::*fits)() const) {
    return std::ranges::any_of(fields_, [&](const Field& field) {
      return (declared_ || !field.profile.has_words()) && (field.profile.decimal_marks().*fits)();
    });
  };
  // "1,2" may be a list, so it is a number only where nothing speaks for the point.
  if (separates_with_commas_ || any_column(&ColumnProfile::Fit::only_first)) return '.';
  if (any_column(&ColumnProfile::Fit::only_second)) return ',';
  const ColumnProfile::Fit& marks = profile.decimal_marks();
  const bool is_ambiguous = marks.example.find(',') != std::string::npos;
  return is_ambiguous ? std::nullopt : std::optional('.');
}

DateOrder Survey::DateOrderOf(const ColumnProfile& profile) const {
  if (given_.date_order != DateOrder::kUnknown) return given_.date_order;
  ColumnProfile::Fit fit = profile.date_orders();
  if (fit.first && fit.second) {
    for (const Field& field : fields_) {
      fit.first = fit.first && field.profile.date_orders().first;
      fit.second = fit.second && field.profile.date_orders().second;
    }
  }
  if (fit.first == fit.second) return DateOrder::kUnknown;
  return fit.first ? DateOrder::kDayFirst : DateOrder::kMonthFirst;
}

TypeId Survey::TypeOf(const Field& column) const {
  const ColumnProfile& profile = column.profile;
  const std::optional<char> mark = DecimalMarkOf(profile);
  const TypeId type = profile.BestType(mark.value_or('.'));
  if (IsNumber(type) && !mark) {
    throw Ambiguous(column.name, profile.decimal_marks().example,
                    "have a decimal comma or a thousands comma")
        .Hint("set option \"decimal\" to ',' or '.'");
  }
  const std::string& date = profile.date_orders().example;
  if (IsTime(type) && !date.empty() && DateOrderOf(profile) == DateOrder::kUnknown) {
    throw Ambiguous(column.name, date, "have the day or the month first")
        .Hint("set option \"date_order\" to 'dmy' or 'mdy'");
  }
  return type;
}

// In lower case, unless that makes two of them collide.
std::vector<std::string> Survey::ColumnNames() const {
  absl::flat_hash_map<std::string, int> uses;
  for (const Field& field : fields_) ++uses[ToLower(field.name)];
  std::vector<std::string> names;
  for (const Field& field : fields_) {
    const std::string lower = ToLower(field.name);
    names.push_back(declared_ || uses[lower] > 1 ? field.name : lower);
  }
  return names;
}

Schema Survey::InferSchema() const {
  if (has_too_many_) {
    throw Error(sqlstate::kLimitExceeded,
                fmt::format("the input has more fields than the limit of {} columns", kMaxColumns))
        .Hint("declare the columns that you need");
  }
  if (fields_.empty()) {
    throw Error(sqlstate::kBadFileFormat,
                fmt::format("the input has no records to take columns from{}{}",
                            first_reject_.empty() ? "" : "; ", first_reject_))
        .Hint("declare its columns with CREATE STREAM");
  }
  Schema schema;
  for (std::string& name : ColumnNames()) {
    schema.push_back({.name = std::move(name), .type = TypeOf(fields_[schema.size()])});
  }
  return schema;
}

std::vector<std::string> Survey::Notices() const {
  std::vector<std::string> notices;
  if (unmatched_ && has_names_) {
    notices.push_back(fmt::format(
        "no field of the first records, such as {}, is a column; if the records lie deeper, set "
        "option \"records\"",
        first_name_));
  }
  if (declared_) return notices;
  const std::vector<std::string> names = ColumnNames();
  for (size_t i = 0; i < fields_.size(); ++i) {
    const ColumnProfile& profile = fields_[i].profile;
    if (TypeOf(fields_[i]) != TypeId::kText) continue;
    if (!profile.misfit().empty()) {
      notices.push_back(fmt::format("column {} is text because of the value {}", Excerpt(names[i]),
                                    profile.misfit()));
    } else if (profile.has_only_quoted_numbers()) {
      notices.push_back(fmt::format(
          "column {} is text because its numbers are JSON strings; cast or declare it to compare "
          "them as numbers",
          Excerpt(names[i])));
    }
  }
  return notices;
}

std::vector<const ColumnProfile*> Survey::ProfilesOf(const Schema& schema) const {
  const FieldMatcher matcher(ColumnNames());
  std::vector<const ColumnProfile*> profiles;
  for (const Column& column : schema) {
    const FieldMatcher::Match match = matcher.Find(column.name);
    profiles.push_back(match.is_exact ? &fields_[match.column].profile : nullptr);
  }
  return profiles;
}

bool Survey::NeedsSpellings(const Schema& schema) const {
  const std::vector<const ColumnProfile*> profiles = ProfilesOf(schema);
  for (size_t i = 0; i < schema.size(); ++i) {
    if (profiles[i] == nullptr) continue;
    const TypeId type = schema[i].type.id;
    if (IsTime(type) && !profiles[i]->date_orders().example.empty()) return true;
    if (IsNumber(type) && !given_.decimal_mark && !profiles[i]->decimal_marks().example.empty()) {
      return true;
    }
  }
  return false;
}

std::vector<Spelling> Survey::SpellingsFor(const Schema& schema) const {
  std::vector<Spelling> spellings;
  for (const ColumnProfile* profile : ProfilesOf(schema)) {
    Spelling& spelling = spellings.emplace_back(given_);
    if (profile == nullptr) continue;
    if (!profile->date_orders().example.empty()) spelling.date_order = DateOrderOf(*profile);
    const std::optional<char> mark = DecimalMarkOf(*profile);
    if (mark == ',' || !profile->decimal_marks().example.empty()) spelling.decimal_mark = mark;
  }
  return spellings;
}

}  // namespace weir
