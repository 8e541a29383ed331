// Decides where each stream's rows come from and with which options: the sources that statements
// declare, or the inputs that the host gives in their place.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "engine/feeds.h"
#include "engine/settings.h"
#include "queries/shared/catalog.h"

namespace weir {

// Used only between steps.
class Sources {
 public:
  // Once `stopped` is set, opening a source does not wait for its data.
  Sources(const Settings& settings, Catalog& catalog, Feeds& feeds,
          const std::atomic<bool>& stopped)
      : settings_(settings), catalog_(catalog), feeds_(feeds), stopped_(stopped) {}

  // Opens it, unless an input stands in for it. Throws if it cannot be opened.
  void Declare(const std::string& name, Stream& stream, const Options& options);
  void Drop(std::string_view name);
  void DropAllOf(const Stream& stream);
  bool Exists(std::string_view name) const { return declared_.contains(name); }
  // Of one stream, or of all.
  std::vector<std::string_view> Names(const Stream* stream = nullptr) const;

  std::vector<std::string_view> InputNames() const;
  // Adds a stream with the columns of the input of that name. Null if there is none.
  const Stream* InferStream(std::string_view name);
  // Opens the inputs that are not yet open. Throws if an input or an override has a name that no
  // statement used. Returns what the user should know about the feeds.
  std::vector<std::string> OpenInputs();

  void ApplyOverrides(std::string_view name, Options& options);

 private:
  struct Declared {
    const Stream* stream;
    Options format;
  };

  void AddFeed(std::string name, Stream& stream, std::unique_ptr<Source> source);
  Options InputOptions(const StreamDefinition& stream, const std::string& path);

  const Settings& settings_;
  Catalog& catalog_;
  Feeds& feeds_;
  const std::atomic<bool>& stopped_;
  std::map<std::string, Declared, std::less<>> declared_;
  std::set<std::string, std::less<>> inputs_opened_;
  std::vector<std::string> notices_;  // Until OpenInputs hands them over.
  std::set<std::string, std::less<>> overrides_used_;
};

}  // namespace weir
