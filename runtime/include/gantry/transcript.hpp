// Transcripts; see gantry/c/transcript.h.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "gantry/bundle.hpp"
#include "gantry/c/transcript.h"
#include "gantry/graph.hpp"
#include "gantry/runtime.hpp"

namespace gantry {

class Transcript : public detail::Handle<Transcript, gantry_transcript, gantry_transcript_retain,
                                         gantry_transcript_release> {
 public:
  using Handle::Handle;

  static std::vector<Transcript> start(const Runtime& runtime, const std::string& target) {
    std::vector<Transcript> started;
    const auto visit = [](void* list, gantry_transcript* transcript) {
      static_cast<std::vector<Transcript>*>(list)->push_back(share(transcript));
    };
    check(gantry_runtime_start_transcripts(runtime.handle(), target.c_str(), visit, &started));
    return started;
  }
  static Transcript open(const Bundle& bundle, const Device& device) {
    return detail::make<Transcript>(gantry_bundle_open_transcript, bundle.handle(),
                                    device.handle());
  }

  Device device() const { return Device::share(gantry_transcript_device(handle())); }
  Program build_file(const std::string& key, const std::string& path,
                     const BuildOptions& options = {}) const {
    const detail::ProgramSource source(path, std::nullopt, options);
    return detail::make<Program>(gantry_transcript_build, handle(), key.c_str(), source.get());
  }
  Graph graph(const GraphOptions& options = {}) const {
    return detail::make<Graph>(gantry_transcript_create_graph, handle(),
                               options.fuse ? 0U : std::uint32_t{GANTRY_GRAPH_NO_FUSION});
  }
  void check_plugins() const { check(gantry_transcript_check_plugins(handle())); }
  std::vector<std::string> included_files() const {
    return detail::list_of<std::string>(gantry_transcript_included_files, handle());
  }
};

// The bytes of a bundle.
inline std::string write_bundle(const std::vector<Transcript>& transcripts,
                                const std::map<std::string, std::string>& attachments) {
  std::vector<gantry_transcript*> handles;
  handles.reserve(transcripts.size());
  for (const Transcript& transcript : transcripts) handles.push_back(transcript.handle());
  std::vector<gantry_attachment> named;
  named.reserve(attachments.size());
  for (const auto& [name, data] : attachments) {
    named.push_back({name.c_str(), {data.data(), data.size()}});
  }
  return detail::text_of(gantry_bundle_write, handles.data(), handles.size(), named.data(),
                         named.size());
}

// Valid while the bundle is.
inline std::optional<std::string_view> attachment_of(const Bundle& bundle,
                                                     const std::string& name) {
  const gantry_bytes bytes = gantry_bundle_attachment(bundle.handle(), name.c_str());
  if (bytes.data == nullptr) return std::nullopt;
  return std::string_view(static_cast<const char*>(bytes.data), bytes.size);
}

}  // namespace gantry
