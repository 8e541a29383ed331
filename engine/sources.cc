#include "engine/sources.h"

#include <fmt/core.h>

#include "engine/stream_options.h"
#include "engine/stream_rows.h"
#include "engine/time/time_rules.h"

namespace weir {

// From weakest to strongest: the stream's options, the source's, and overrides of each.
void Sources::Declare(const std::string& name, Stream& stream, const Options& options) {
  Options all = FormatOptionsOf(stream.definition.options);
  all.SetAll(options);
  Options of_stream;
  ApplyOverrides(stream.definition.name, of_stream);
  all.SetAll(FormatOptionsOf(of_stream));
  ApplyOverrides(name, all);
  if (!settings_.inputs.contains(stream.definition.name))
    AddFeed(name, stream, OpenSource(DecodedColumns(stream.definition), all, stopped_));
  declared_[name] = {&stream, FormatOptionsOf(all)};
}

void Sources::Drop(std::string_view name) {
  feeds_.Drop(name);
  declared_.erase(declared_.find(name));
}

void Sources::DropAllOf(const Stream& stream) {
  std::erase_if(declared_, [&](const auto& source) { return source.second.stream == &stream; });
  inputs_opened_.erase(stream.definition.name);
  feeds_.DropAllOf(stream);
}

std::vector<std::string_view> Sources::Names(const Stream* stream) const {
  std::vector<std::string_view> names;
  for (const auto& [name, source] : declared_) {
    if (stream == nullptr || source.stream == stream) names.emplace_back(name);
  }
  return names;
}

std::vector<std::string_view> Sources::InputNames() const {
  std::vector<std::string_view> names;
  names.reserve(settings_.inputs.size());
  for (const auto& [name, paths] : settings_.inputs) names.emplace_back(name);
  return names;
}

const Stream* Sources::InferStream(std::string_view name) {
  const auto input = settings_.inputs.find(name);
  if (input == settings_.inputs.end()) return nullptr;

  StreamDefinition definition = {.name = input->first, .inferred = true};
  ApplyOverrides(name, definition.options);
  std::vector<Options> files;
  for (const std::string& path : input->second) files.push_back(InputOptions(definition, path));
  InferredSources inferred = InferSources(files, stopped_);
  definition.schema = std::move(inferred.schema);
  definition.generators.resize(definition.schema.size());
  CheckStreamOptions(definition);
  Stream& stream = catalog_.AddStream(std::move(definition));
  for (std::unique_ptr<Source>& source : inferred.sources) AddFeed("", stream, std::move(source));
  inputs_opened_.insert(input->first);
  return &stream;
}

std::vector<std::string> Sources::OpenInputs() {
  for (const auto& [name, paths] : settings_.inputs) {
    Stream* stream = catalog_.FindStream(name);
    if (stream == nullptr) {
      throw Error(sqlstate::kUndefinedRelation,
                  fmt::format("no statement declares or reads the input \"{}\"", name))
          .Hint(DidYouMean(name, catalog_.StreamNames()));
    }
    if (!inputs_opened_.insert(name).second) continue;
    const StreamDefinition& definition = stream->definition;
    for (const std::string& path : paths) {
      AddFeed("", *stream,
              OpenSource(DecodedColumns(definition), InputOptions(definition, path), stopped_));
    }
    for (const std::string_view source : Names(stream)) {
      notices_.push_back(
          fmt::format("the input \"{}\" is read in place of source \"{}\"", name, source));
    }
  }
  for (const auto& [name, options] : settings_.overrides) {
    if (overrides_used_.contains(name)) continue;
    throw Error(
        sqlstate::kUndefinedObject,
        fmt::format("an option was given for \"{}\", which is not a stream or a source", name))
        .Hint(DidYouMean(name, catalog_.StreamNames()));
  }
  for (const std::string_view name : catalog_.StreamNames()) {
    const Stream& stream = *catalog_.FindStream(name);
    if (stream.plan.filters().size() > 0 && !stream.table && !feeds_.Reads(stream))
      notices_.push_back(fmt::format("stream \"{}\" has no source or input", name));
    if (const TimeRules rules = TimeRules::Of(stream.definition); rules.lateness && !rules.column) {
      notices_.push_back(fmt::format(
          "the lateness of stream \"{}\" has no effect, since it has no event_time", name));
    }
  }
  return std::exchange(notices_, {});
}

void Sources::AddFeed(std::string name, Stream& stream, std::unique_ptr<Source> source) {
  for (const std::string& notice : source->notices()) {
    notices_.push_back(fmt::format("in \"{}\", {}", stream.definition.name, notice));
  }
  feeds_.Add(std::move(name), stream, std::move(source));
}

void Sources::ApplyOverrides(std::string_view name, Options& options) {
  const auto overrides = settings_.overrides.find(name);
  if (overrides == settings_.overrides.end()) return;
  options.SetAll(overrides->second);
  overrides_used_.insert(overrides->first);
}

// An input is decoded as the source that it stands in for would be, but may have another format.
Options Sources::InputOptions(const StreamDefinition& stream, const std::string& path) {
  Options options = FormatOptionsOf(stream.options);
  for (const auto& [name, source] : declared_) {
    if (&source.stream->definition != &stream) continue;
    for (const Option& option : source.format) {
      if (option.key != "format") options.Set(option);
    }
  }
  options.Set({"connector", "file"});
  options.Set({"path", path});
  return options;
}

}  // namespace weir
