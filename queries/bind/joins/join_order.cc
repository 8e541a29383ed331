#include "queries/bind/joins/join_order.h"

#include <algorithm>
#include <utility>

#include "core/limits.h"
#include "queries/bind/joins/inline_joins.h"
#include "queries/bind/joins/lookups.h"
#include "queries/bind/joins/stateful_joins.h"

namespace weir {
namespace {

using enum Side::Role;

// How well the terms narrow a join of two sides.
enum class Link : uint8_t { kNone, kAny, kEquality };

class JoinOrder {
 public:
  JoinOrder(std::vector<Side>& sides, ConditionTerms terms, const ColumnSet& wanted,
            const JoinContext& context, TokenIndex token)
      : terms_(std::move(terms)), wanted_(wanted), context_(context), token_(token) {
    for (Side& side : sides) pieces_.push_back({&side, side.role()});
  }

  Side& Plan() {
    while (pieces_.size() > 1) {
      has_stream_ = std::ranges::count(pieces_, kStream, &Piece::role) > 0;
      if (Inline(Link::kAny) || LookUp(Link::kEquality) || LookUp(Link::kAny)) continue;
      if (!Store() && !LookUp(Link::kNone)) Inline(Link::kNone);
    }
    return *pieces_.front().side;
  }

 private:
  struct Piece {
    Side* side;
    Side::Role role;
  };

  // Whether it can be an input of an InnerJoin. A table is one only if no stream can look it up.
  bool IsStored(const Piece& piece) const {
    return piece.role != kInline && (piece.role != kTable || !has_stream_);
  }

  Link LinkOf(const Side& a, const Side& b) const {
    context_.builder.SpendOnSearch(terms_.size(), token_);
    const ColumnSet both = a.columns | b.columns;
    Link link = Link::kNone;
    for (const ConditionTerm& term : terms_) {
      if (!both.Covers(term.columns)) continue;
      link = std::max(link, term.expr->IsCallOf("=") ? Link::kEquality : Link::kAny);
    }
    return link;
  }

  bool Inline(Link least) {
    const bool any_stored =
        std::ranges::any_of(pieces_, [&](const auto& p) { return IsStored(p); });
    for (Piece& added : pieces_) {
      if (added.role != kInline) continue;
      const Side& right = *added.side;
      for (const Piece& base : pieces_) {
        Side& left = *base.side;
        if (&left == &right || IsStored(base) != any_stored || !left.lateral.empty() ||
            !left.columns.Covers(right.lateral)) {
          continue;
        }
        if (right.lateral.empty()) {
          if (LinkOf(left, right) < least) continue;
          if (left.rows.branches().size() * right.rows.branches().size() > kMaxBranches) {
            added.role = kOther;
            return true;
          }
        }
        CrossInline(left, right, Wanted() | ColumnsOf(terms_), context_.depth, token_);
        Merge(left, right);
        Filter(left);
        return true;
      }
    }
    return false;
  }

  bool LookUp(Link least) {
    for (const Piece& table : pieces_) {
      if (table.role != kTable) continue;
      for (const Piece& stream : pieces_) {
        if (stream.role != kStream || LinkOf(*stream.side, *table.side) < least) continue;
        Side& left = *stream.side;
        ConditionTerms terms = TakeTerms(terms_, left.columns | table.side->columns);
        // Forming windows first may make the rows change, if now() bounds them.
        left.SettleFor(ColumnsOf(terms));
        if (left.role() != kStream) {
          terms_.insert(terms_.end(), terms.begin(), terms.end());
        } else {
          weir::LookUp(
              left, *table.side,
              {.terms = std::move(terms), .wanted = Wanted() | ColumnsOf(terms_), .token = token_});
          Merge(left, *table.side);
        }
        Filter(left);
        return true;
      }
    }
    return false;
  }

  bool Store() {
    absl::InlinedVector<Side*, 4> sides;
    for (const Piece& piece : pieces_) {
      if (IsStored(piece)) sides.push_back(piece.side);
    }
    if (sides.size() < 2) return false;
    auto [rows, joined] = JoinInner(sides, terms_, Wanted(), token_);
    Side& first = *joined.front();
    first.rows = std::move(rows);
    for (const Side* side : std::span(joined).subspan(1)) Merge(first, *side);
    Filter(first);
    return true;
  }

  // Besides what the terms read.
  ColumnSet Wanted() const {
    ColumnSet wanted = wanted_;
    for (const Piece& piece : pieces_) wanted.Add(piece.side->lateral);
    return wanted;
  }

  void Merge(Side& kept, const Side& merged) {
    kept.columns.Add(merged.columns);
    pieces_.erase(std::ranges::find(pieces_, &merged, &Piece::side));
  }

  // Tests what has become possible to, and sees what each side now is.
  void Filter(Side& side) {
    const ConditionTerms terms = TakeTerms(terms_, side.columns);
    if (!terms.empty()) side.Filter(AllOf(terms), context_.now);
    if (pieces_.size() == 1) return;
    for (Piece& piece : pieces_) {
      if (piece.side == &side || piece.role == kStream) piece.role = piece.side->role();
    }
  }

  absl::InlinedVector<Piece, 4> pieces_;
  ConditionTerms terms_;
  const ColumnSet& wanted_;
  const JoinContext& context_;
  TokenIndex token_;
  bool has_stream_ = false;
};

}  // namespace

Side JoinAll(std::vector<Side> sides, ConditionTerms terms, const ColumnSet& wanted,
             const JoinContext& context, TokenIndex token) {
  return std::move(JoinOrder(sides, std::move(terms), wanted, context, token).Plan());
}

}  // namespace weir
