// What a connector does: fetch bytes and say where they came from. It knows no columns.
// To add one, write a ConnectorKind and list it in source.cc.
#pragma once

#include <chrono>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/options.h"
#include "ingest/format.h"
#include "ingest/source.h"

namespace weir {

// The bytes of one chunk.
struct Parcel {
  Parcel() = default;
  Parcel(const Parcel&) = delete;
  Parcel& operator=(const Parcel&) = delete;
  virtual ~Parcel() = default;

  // Where the record that starts at this address came from.
  virtual std::string Locate(const char* record) const = 0;

  std::shared_ptr<const char[]> buffer;
  // Runs of whole records, in order within the buffer. There is at least one.
  std::vector<std::string_view> pieces;
  std::shared_ptr<const Syntax> syntax;
  // If there is no syntax: why the one piece is a reject.
  std::string refusal;
};

// A Source before decoding, with the same contract.
class Feed {
 public:
  virtual ~Feed() = default;

  virtual std::shared_ptr<const Parcel> Poll(std::chrono::milliseconds timeout) = 0;
  virtual bool ended() const = 0;
  virtual std::optional<Source::Extent> extent() const = 0;
  // Whether it ends, and opening it again gives the same bytes at little cost.
  virtual bool is_repeatable() const = 0;
};

struct ConnectorKind {
  std::string_view name;
  std::span<const std::string_view> option_keys;
  // Throws an Error on a bad option, or if the source cannot be reached.
  std::unique_ptr<Feed> (*open)(const Options& options, const FormatChoice& formats);
};

// Throws an Error if the option is missing or empty.
const Option& RequireOption(const Options& options, std::string_view key);

}  // namespace weir
