// What a format does: find where records end, and split them into named cells. It knows no types.
// To add one, write a FormatKind and list it in format.cc.
//
// All bytes given to a format are followed by Arena::kPadding more that may be read.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "core/arena.h"
#include "core/options.h"
#include "ingest/cell.h"

namespace weir {

// Takes records in input order. A record is named by the address of its first byte.
class CellSink {
 public:
  virtual ~CellSink() = default;

  // Names the cells of the records that follow. The names are valid only during the call.
  virtual void OnNames(std::span<const std::string_view> names) = 0;
  // Has a cell for each name.
  virtual void OnRecord(const char* record, std::span<const Cell> cells) = 0;
  virtual void OnReject(const char* record, std::string_view reason) = 0;

  // For text that had to be unescaped. Any of the calls above but OnNames may reset it.
  virtual Arena& arena() = 0;
};

// Splits runs of whole records. Immutable, and shared between threads.
class Syntax {
 public:
  virtual ~Syntax() = default;

  // No record reaches from one of the pieces into the next.
  virtual void Scan(std::span<const std::string_view> pieces, CellSink& sink) const = 0;
  // The record with which `bytes`, the rest of a piece, starts.
  virtual std::string_view FirstRecord(std::string_view bytes) const = 0;
  // Whether commas part the fields, which makes a decimal comma unlikely.
  virtual bool separates_with_commas() const = 0;
};

// What follows the bytes at hand.
enum class Flow : uint8_t { kFlowing, kPaused, kEnded };

// A verdict on the first `size` bytes of what remains of a file.
struct Framing {
  enum class Kind : uint8_t { kNeedMore, kSkip, kRecords, kReject };

  static Framing NeedMore() { return {}; }
  static Framing Skip(size_t size) { return {Kind::kSkip, size}; }
  static Framing Records(size_t size) { return {Kind::kRecords, size}; }
  static Framing Reject(size_t size, std::string reason) {
    return {Kind::kReject, size, std::move(reason)};
  }

  Kind kind = Kind::kNeedMore;
  size_t size = 0;
  std::string reason;
};

// Cuts one file into runs of whole records, doing as little as it can: it runs on one thread.
class Framer {
 public:
  virtual ~Framer() = default;

  // `bytes` starts where the last frame ended. Never asks for more of a record than
  // kMaxRecordBytes and a little; asking for more at the end means that the file is done.
  // Throws an Error if the file cannot be read on.
  virtual Framing Next(std::string_view bytes, Flow flow) = 0;
  // For the frames of records.
  virtual std::shared_ptr<const Syntax> syntax() const = 0;
};

// A format with its options applied.
class Format {
 public:
  virtual ~Format() = default;

  virtual std::unique_ptr<Framer> FrameFile() const = 0;
  // Takes each piece as a whole message.
  virtual std::shared_ptr<const Syntax> MessageSyntax() const = 0;
};

// The columns that a source's records are wanted for.
struct WantedFields {
  std::vector<std::string> names;  // In declared order. Empty while they are being inferred.
  bool takes_others = false;       // There is a `rest` column.
};

struct FormatKind {
  std::string_view name;
  std::span<const std::string_view> extensions;
  std::span<const std::string_view> option_keys;
  // Whether a file that starts so is surely of this format.
  bool (*recognizes)(std::string_view head);
  // Throws an Error on a bad option.
  std::unique_ptr<Format> (*make)(const Options& options, const WantedFields& wanted);
};

// The formats that a source's options leave open.
class FormatChoice {
 public:
  static std::vector<std::string_view> OptionKeys();

  FormatChoice(const Options& options, const WantedFields& wanted);

  // Whether more of the file could not change the choice.
  bool IsSettledBy(std::string_view head) const;
  // By content, or else by the file's name. Throws an Error if it is not UTF-8 text.
  const Format& ForFile(std::string_view path, std::string_view head) const;
  const Format& ForMessages() const { return *candidates_.front().format; }

 private:
  struct Candidate {
    const FormatKind* kind;
    std::shared_ptr<const Format> format;
  };

  const Candidate* Recognize(std::string_view head) const;

  std::vector<Candidate> candidates_;
};

std::string RecordTooLong();

}  // namespace weir
