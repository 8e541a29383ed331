// Makes a jsonb value from its parts, in one pass.
//
// A value starts with its JsonKind. A string, a number or a boolean is the rest of its bytes. A
// container goes on with its keys and values in the order in which they were added, and ends with:
//   - a table of offsets from its start. An array's has each element's start, and the last one's
//     end. An object's has, for each member in key order, its key's start and its value's two ends;
//   - the number of items;
//   - one byte for the width of those integers (1, 2 or 4), and one for the depth of its items.
#pragma once

#include <cstdint>
#include <cstring>
#include <vector>

#include "core/arena.h"
#include "core/limits.h"
#include "core/row_result.h"
#include "core/types/jsonb.h"

namespace weir {

// Add exactly one value, then call Finish. In an object, a key goes before each value; of equal
// keys, the last wins.
class JsonbBuilder {
 public:
  // An empty builder that keeps its memory from one use to the next. The next call on this thread
  // empties it again, as ParseJsonb does.
  static JsonbBuilder& ForThisThread();

  void AddNull() { AddScalar(JsonKind::kNull, ""); }
  void AddBool(bool value) { AddScalar(JsonKind::kBool, {value ? "\1" : "\0", 1}); }
  void AddString(Text text) { AddScalar(JsonKind::kString, text); }
  // Fails as ParseJsonb does unless `text` is a JSON number.
  [[nodiscard]] RowState AddNumber(Text text);
  void Add(Jsonb value);

  void Begin(JsonKind kind);
  void BeginArray() { Begin(JsonKind::kArray); }
  void BeginObject() { Begin(JsonKind::kObject); }
  void AddKey(Text key) {
    key_start_ = size_;
    Put(key);
  }
  void End();

  // Bytes so far, less the tables of the containers that are still open.
  size_t size() const { return size_; }

  // Copies the value to `arena`, and empties the builder. Fails with kJsonTooDeep or
  // kValueTooLarge.
  RowResult<Jsonb> Finish(Arena& arena, size_t max_bytes = kMaxValueBytes);
  void Clear();

 private:
  // Offsets in the buffer.
  struct Item {
    uint32_t key;
    uint32_t start;
    uint32_t end;
  };
  struct Container {
    size_t start;
    size_t first_item;
    size_t item_depth;
  };

  // Beyond this, the builder drops what it is given and Finish fails.
  static constexpr size_t kMaxBytes = 8 * kMaxRecordBytes;

  char* Extend(size_t bytes) {
    if (size_ + bytes > buffer_.size()) buffer_.resize(2 * (size_ + bytes));
    size_ += bytes;
    return buffer_.data() + size_ - bytes;
  }
  void Put(Text bytes) {
    too_large_ |= size_ + bytes.size() > kMaxBytes;
    if (!too_large_) bytes.copy(Extend(bytes.size()), bytes.size());
  }
  void AddScalar(JsonKind kind, Text contents) {
    Item& item = items_.emplace_back();
    item.key = key_start_;
    item.start = size_;
    *Extend(1) = static_cast<char>(kind);
    Put(contents);
    item.end = size_;
  }
  void NoteDepth(size_t depth);
  void SortMembers(size_t first_item);
  template <typename Offset>
  void PutTable(const Container& container, bool is_object);

  std::vector<char> buffer_;
  size_t size_ = 0;
  size_t key_start_ = 0;
  std::vector<Item> items_;  // Of all the open containers.
  std::vector<Container> open_;
  bool too_deep_ = false;
  bool too_large_ = false;
};

}  // namespace weir
