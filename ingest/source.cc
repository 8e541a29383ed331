#include "ingest/source.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <deque>
#include <functional>
#include <utility>

#include "ingest/buffer.h"
#include "ingest/columns/decoder.h"
#include "ingest/columns/survey.h"
#include "ingest/connector.h"
#include "ingest/connectors/file/file.h"
#include "ingest/connectors/kafka/kafka.h"

namespace weir {
namespace {

using namespace std::chrono_literals;
using Parcels = std::deque<std::shared_ptr<const Parcel>>;

constexpr std::array kConnectors = {&kFileConnector, &kKafkaConnector};

size_t SizeOf(const Parcel& parcel) {
  return parcel.pieces.back().end() - parcel.pieces.front().begin();
}

// A record's id is its offset in the parcel's buffer.
class ParcelChunk final : public Chunk {
 public:
  ParcelChunk(std::shared_ptr<const Parcel> parcel, std::shared_ptr<const Decoder> decoder)
      : parcel_(std::move(parcel)), decoder_(std::move(decoder)) {}

  void Decode(uint32_t batch_rows, RecordSink& sink) const override {
    if (parcel_->syntax) {
      decoder_->Decode(*parcel_, batch_rows, sink);
    } else {
      sink.OnReject(parcel_->pieces.front().data() - parcel_->buffer.get(), parcel_->refusal);
    }
  }

  std::string Locate(RecordId record) const override { return parcel_->Locate(Address(record)); }

  std::string_view Bytes(RecordId record) const override {
    if (!parcel_->syntax) return parcel_->pieces.front();
    const char* start = Address(record);
    const std::string_view piece =
        *std::prev(std::ranges::upper_bound(parcel_->pieces, start, {}, &std::string_view::data));
    return parcel_->syntax->FirstRecord(piece.substr(start - piece.data()));
  }

  size_t size_bytes() const override { return SizeOf(*parcel_); }
  PartitionId partition() const override { return parcel_->partition; }

 private:
  const char* Address(RecordId record) const { return parcel_->buffer.get() + record; }

  std::shared_ptr<const Parcel> parcel_;
  std::shared_ptr<const Decoder> decoder_;
};

class DecodedFeed final : public Source {
 public:
  // `taken` holds what has been read from the feed already.
  DecodedFeed(std::unique_ptr<Feed> feed, Decoder decoder, std::vector<std::string> notices = {},
              Parcels taken = {})
      : feed_(std::move(feed)),
        decoder_(std::make_shared<const Decoder>(std::move(decoder))),
        notices_(std::move(notices)),
        taken_(std::move(taken)) {}

  PiecePtr ReadAny() override {
    return taken_.empty() ? Wrap(feed_->ReadAny()) : Read(taken_.front()->partition);
  }

  PiecePtr Read(PartitionId partition) override {
    const auto taken = FindTaken(partition);
    if (taken == taken_.end()) return Wrap(feed_->Read(partition));
    PiecePtr chunk = Wrap(*taken);
    taken_.erase(taken);
    return chunk;
  }

  void Await(std::chrono::milliseconds timeout) override {
    if (taken_.empty()) feed_->Await(timeout);
  }

  // No partition ends before what was taken from it has been read.
  PartitionChanges TakeChanges() override {
    PartitionChanges changes = feed_->TakeChanges();
    ending_.insert(ending_.end(), changes.ended.begin(), changes.ended.end());
    changes.ended = taken_.empty() ? std::exchange(ending_, {}) : std::vector<PartitionId>();
    return changes;
  }

  Backlog Measure(PartitionId partition) override {
    return FindTaken(partition) == taken_.end() ? feed_->Measure(partition)
                                                : Backlog{.is_behind = true};
  }

  void Preview(PartitionId partition, absl::FunctionRef<bool(const PiecePtr&)> satisfied) override {
    feed_->Preview(partition,
                   [&](const Feed::PiecePtr& parcel) { return satisfied(Wrap(parcel)); });
  }

  bool ended() const override { return taken_.empty() && feed_->ended(); }
  bool is_live() const override { return feed_->is_live(); }
  bool is_repeatable() const override { return feed_->is_repeatable(); }
  std::optional<Extent> extent() const override { return feed_->extent(); }
  std::span<const std::string> notices() const override { return notices_; }

 private:
  PiecePtr Wrap(Feed::PiecePtr parcel) const {
    return parcel ? std::make_shared<ParcelChunk>(std::move(parcel), decoder_) : nullptr;
  }

  Parcels::iterator FindTaken(PartitionId partition) {
    return std::ranges::find(taken_, partition, &Parcel::partition);
  }

  std::unique_ptr<Feed> feed_;
  std::shared_ptr<const Decoder> decoder_;
  std::vector<std::string> notices_;
  Parcels taken_;
  std::vector<PartitionId> ending_;
};

void RefuseUnsupported(const Options& options) {
  constexpr std::array kKeys = {"registry", "descriptor", "message", "envelope"};
  for (const Option& option : options) {
    if (std::ranges::find(kKeys, option.key) != kKeys.end()) {
      throw Error(sqlstate::kNotSupported,
                  fmt::format("option \"{}\" is not supported", option.key))
          .At(option.place);
    }
    if (option.value.starts_with("secret:")) {
      throw Error(sqlstate::kNotSupported,
                  fmt::format("option \"{}\" names a secret, which is not supported", option.key));
    }
  }
}

const ConnectorKind& CheckOptions(const Options& options) {
  std::vector<std::string_view> names;
  for (const ConnectorKind* kind : kConnectors) names.push_back(kind->name);
  const ConnectorKind& connector =
      *kConnectors[RequireOption(options, "connector").AsChoice(names)];

  std::vector<std::string_view> keys = {"connector"};
  keys.insert(keys.end(), connector.option_keys.begin(), connector.option_keys.end());
  keys.insert(keys.end(), FormatOptionKeys().begin(), FormatOptionKeys().end());
  RefuseUnsupported(options);
  options.RefuseUnknown(keys);
  return connector;
}

// Shows `survey` what a feed holds, for as long as `wants_more`. An error that comes after some
// records is left for the reading proper, which delivers those records first.
void SurveyFeed(Feed& feed, Survey& survey, const std::function<bool()>& wants_more) {
  try {
    while (!feed.ended() && wants_more()) {
      if (const auto parcel = feed.Poll(1s)) survey.Add(*parcel);
    }
  } catch (const Error&) {
    if (survey.empty()) throw;
  }
}

// Shows `survey` the first arrivals of a feed that can be read only once, and returns them.
Parcels SurveyArrivals(Feed& feed, Survey& survey, const std::atomic<bool>& stopped) {
  constexpr size_t kMostParcels = 128;
  constexpr auto kQuiet = 200ms;
  constexpr auto kLongestWait = 1s;
  using Clock = std::chrono::steady_clock;

  Parcels taken;
  size_t bytes = 0;
  auto deadline = Clock::time_point::max();
  try {
    while (!stopped && !feed.ended() && taken.size() < kMostParcels &&
           bytes < kMostParcels * kChunkBytes && Clock::now() < deadline) {
      auto parcel = feed.Poll(kQuiet);
      if (!parcel && !survey.empty()) break;
      if (!parcel) continue;
      survey.Add(*parcel);
      bytes += SizeOf(*parcel);
      taken.push_back(std::move(parcel));
      if (!survey.empty()) deadline = std::min(deadline, Clock::now() + kLongestWait);
    }
  } catch (const Error&) {
    if (survey.empty()) throw;  // Otherwise the feed throws it again, after the parcels taken.
  }
  return taken;
}

}  // namespace

std::span<const std::string_view> FormatOptionKeys() {
  static const std::vector<std::string_view> kKeys = [] {
    std::vector<std::string_view> keys = FormatChoice::OptionKeys();
    keys.insert(keys.end(), Spelling::kOptionKeys.begin(), Spelling::kOptionKeys.end());
    keys.emplace_back("rest");
    return keys;
  }();
  return kKeys;
}

std::unique_ptr<Source> OpenSource(const Schema& schema, const Options& options,
                                   const std::atomic<bool>& stopped) {
  const ConnectorKind& connector = CheckOptions(options);
  const Spelling spelling = Spelling::From(options);
  const Decoder plain(schema, options, std::vector(schema.size(), spelling));
  const FormatChoice formats(options, plain.wanted());
  std::unique_ptr<Feed> feed = connector.open(options, formats);
  if (!feed->is_repeatable()) return std::make_unique<DecodedFeed>(std::move(feed), plain);

  // Only a file that starts with unusual numbers or dates is read through to settle what they mean.
  Survey survey(spelling, schema, plain.wanted());
  constexpr int kFirstParcels = 4;
  int polls = 0;
  SurveyFeed(*feed, survey, [&] {
    return !stopped && (survey.empty() ? polls++ < kFirstParcels : survey.NeedsSpellings(schema));
  });
  return std::make_unique<DecodedFeed>(connector.open(options, formats),
                                       Decoder(schema, options, survey.SpellingsFor(schema)),
                                       survey.Notices());
}

InferredSources InferSources(std::span<const Options> inputs, const std::atomic<bool>& stopped) {
  const Options& shared = inputs.front();
  const ConnectorKind& connector = CheckOptions(shared);
  const FormatChoice formats(shared, {});
  std::vector<std::unique_ptr<Feed>> feeds;
  for (const Options& input : inputs) feeds.push_back(connector.open(input, formats));

  Survey survey(Spelling::From(shared));
  std::vector<Parcels> taken(inputs.size());
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (feeds[i]->is_repeatable()) {
      SurveyFeed(*feeds[i], survey, [&] { return !stopped; });
      feeds[i] = connector.open(inputs[i], formats);
    } else {
      taken[i] = SurveyArrivals(*feeds[i], survey, stopped);
    }
  }

  InferredSources inferred = {.schema = survey.InferSchema()};
  if (const Option* rest = shared.Find("rest")) {
    std::erase_if(inferred.schema,
                  [&](const Column& column) { return column.name == rest->value; });
    inferred.schema.push_back({.name = rest->value, .type = TypeId::kJsonb});
  }
  std::vector<Spelling> spellings = survey.SpellingsFor(inferred.schema);
  std::vector<std::string> notices = survey.Notices();
  for (size_t i = 0; i < inputs.size(); ++i) {
    for (Spelling& spelling : spellings) spelling.type_is_guess = !feeds[i]->is_repeatable();
    inferred.sources.push_back(std::make_unique<DecodedFeed>(
        std::move(feeds[i]), Decoder(inferred.schema, shared, spellings),
        std::exchange(notices, {}), std::move(taken[i])));
  }
  return inferred;
}

}  // namespace weir
