// Keys in order, each with a count, where the key at any rank is found in logarithmic time: a B+
// tree whose inner nodes hold the total count under each child.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <utility>
#include <vector>

#include "stems/aggregates/state/keys.h"

namespace weir {

// OwnedBytes(key) gives the memory that a key owns.
template <typename Key>
class CountedSet {
 public:
  // No count may fall below zero. `less` is a total order, and the same in every call.
  template <typename Less>
  void Add(const Key& key, int64_t diff, const Less& less) {
    total_ += diff;
    AddUnder(root_, key, diff, less);
    if (root_.entries.size() > kMaxEntries) {
      Node old = std::exchange(root_, {});
      Insert(root_, 0, old.entries[0].key, total_);
      Reshape(root_, [&] { root_.children.push_back(std::move(old)); });
      SplitChild(root_, 0);
    }
    while (root_.children.size() == 1) {
      Node old = std::exchange(root_, {});
      bytes_ -= Footprint(old) + OwnedBytes(old.entries[0].key);
      root_ = std::move(old.children[0]);
    }
  }

  // The sum of the counts.
  int64_t total() const { return total_; }
  // `rank` counts from 0, and each key takes as many ranks as its count.
  const Key& At(int64_t rank) const {
    for (const Node* node = &root_;;) {
      size_t i = 0;
      while (rank >= node->entries[i].count) rank -= node->entries[i++].count;
      if (node->children.empty()) return node->entries[i].key;
      node = &node->children[i];
    }
  }
  // In order.
  template <typename Visitor>
  void ForEach(const Visitor& visit) const {
    Visit(root_, visit);
  }
  size_t bytes() const { return bytes_; }

 private:
  static constexpr size_t kMaxEntries = 63;

  struct Entry {
    Key key;
    int64_t count;
  };
  // In an inner node, entry i has the total of child i, and a key that parts it from child i - 1.
  // Nodes are never joined: one shrinks as it empties, and goes when it is empty.
  struct Node {
    std::vector<Entry> entries;
    std::vector<Node> children;
  };

  static size_t Footprint(const Node& node) {
    return (node.entries.capacity() * sizeof(Entry)) + (node.children.capacity() * sizeof(Node));
  }
  template <typename Change>
  void Reshape(Node& node, Change change) {
    bytes_ -= Footprint(node);
    change();
    bytes_ += Footprint(node);
  }

  template <typename Less>
  void AddUnder(Node& node, const Key& key, int64_t diff, const Less& less) {
    const bool is_leaf = node.children.empty();
    // The first key of an inner node parts nothing, and may be out of date.
    size_t after = is_leaf ? 0 : 1;
    for (size_t left = node.entries.size() - after; left > 0;) {
      const size_t half = left / 2;
      const bool passed = !less(key, node.entries[after + half].key);
      after += passed ? left - half : 0;
      left = half;
    }
    if (is_leaf && (after == 0 || node.entries[after - 1].key != key)) {
      Insert(node, after, key, diff);
      return;
    }
    const size_t at = after - 1;
    node.entries[at].count += diff;
    if (!is_leaf) AddUnder(node.children[at], key, diff, less);
    if (node.entries[at].count == 0) {
      Erase(node, at);
    } else if (!is_leaf && node.children[at].entries.size() > kMaxEntries) {
      SplitChild(node, at);
    }
  }

  void Insert(Node& node, size_t at, const Key& key, int64_t count) {
    Reshape(node, [&] {
      bytes_ += OwnedBytes(node.entries.insert(node.entries.begin() + at, {key, count})->key);
    });
  }

  void Erase(Node& node, size_t at) {
    Reshape(node, [&] {
      const Entry gone = std::move(node.entries[at]);
      bytes_ -= OwnedBytes(gone.key);
      node.entries.erase(node.entries.begin() + at);
      if (!node.children.empty()) node.children.erase(node.children.begin() + at);
      if (node.entries.size() * 4 <= node.entries.capacity()) Shrink(node);
    });
  }

  void SplitChild(Node& parent, size_t at) {
    Node& left = parent.children[at];
    Node right;
    Reshape(left, [&] {
      MoveUpperHalf(left.entries, right.entries);
      MoveUpperHalf(left.children, right.children);
      Shrink(left);
    });
    bytes_ += Footprint(right);
    int64_t moved = 0;
    for (const Entry& entry : right.entries) moved += entry.count;
    parent.entries[at].count -= moved;
    Insert(parent, at + 1, right.entries[0].key, moved);
    Reshape(parent,
            [&] { parent.children.insert(parent.children.begin() + at + 1, std::move(right)); });
  }

  template <typename T>
  static void MoveUpperHalf(std::vector<T>& from, std::vector<T>& to) {
    const auto middle = from.begin() + (from.size() / 2);
    to.assign(std::make_move_iterator(middle), std::make_move_iterator(from.end()));
    from.erase(middle, from.end());
  }
  static void Shrink(Node& node) {
    node.entries.shrink_to_fit();
    node.children.shrink_to_fit();
  }

  template <typename Visitor>
  static void Visit(const Node& node, const Visitor& visit) {
    for (const Node& child : node.children) Visit(child, visit);
    if (!node.children.empty()) return;
    for (const Entry& entry : node.entries) visit(entry.key, entry.count);
  }

  Node root_;
  int64_t total_ = 0;
  size_t bytes_ = 0;
};

}  // namespace weir
