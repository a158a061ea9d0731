// gantry/c/transcript.h, but for what reads a bundle.
#include "gantry/c/transcript.h"

#include <algorithm>

#include "aot/bundle.hpp"
#include "aot/transcript.hpp"
#include "api/objects.hpp"
#include "gantry/sdk/boundary.hpp"
#include "graph/graph.hpp"

using namespace gantry::core;

namespace {

Transcript& transcript_of(const gantry_transcript* handle) {
  return static_cast<Transcript&>(
      required(const_cast<gantry_transcript*>(handle), "the transcript"));
}

void add_transcript(Bundle& bundle, const Transcript& transcript) {
  const std::optional<Target>& target = transcript.target();
  if (!target) {
    throw gantry::Error(GANTRY_ERROR_INVALID_ARGUMENT, "the transcript is already a bundle's");
  }
  if (std::ranges::count(bundle.targets, target->text()) == 0)
    bundle.targets.push_back(target->text());
  Answers answers = transcript.answers();
  bundle.features |= answers.target.features;
  const auto is_same = [&](const Answers& other) {
    return other.backend == answers.backend && other.target.text == answers.target.text &&
           other.target.features == answers.target.features;
  };
  if (std::ranges::none_of(bundle.answers, is_same)) bundle.answers.push_back(std::move(answers));
}

}  // namespace

void gantry_transcript_retain(gantry_transcript* transcript) {
  if (transcript != nullptr) transcript_of(transcript).retain();
}

void gantry_transcript_release(gantry_transcript* transcript) {
  if (transcript != nullptr) transcript_of(transcript).release();
}

gantry_error* gantry_runtime_start_transcripts(gantry_runtime* runtime, const char* target,
                                               void (*visit)(void*, gantry_transcript*),
                                               void* context) {
  return guard([&] {
    const auto& setup = object(runtime).shared_setup();
    const Target parsed = Target::parse(setup->registry(), required_text(target, "the target"));
    for (const auto& [compiler, code_targets] : parsed.backends) {
      for (const CodeTarget& code_target : code_targets) {
        required(visit, "the visitor")(
            context, Ref<Transcript>::make(setup, parsed, *compiler, code_target).get());
      }
    }
  });
}

gantry_device* gantry_transcript_device(const gantry_transcript* transcript) {
  return transcript != nullptr ? &transcript_of(transcript).device() : nullptr;
}

gantry_error* gantry_transcript_build(gantry_transcript* transcript, const char* key,
                                      const gantry_program_source* source,
                                      gantry_program** program) {
  return guard(program, [&] {
    Device& device = transcript_of(transcript).device();
    Translation translation =
        transcript_of(transcript)
            .build(required_text(key, "the key"), read_sized(&required(source, "the source")));
    return Ref<Program>::make(device,
                              std::make_unique<Module>(device.driver(), std::move(translation)))
        .leak();
  });
}

gantry_error* gantry_transcript_create_graph(gantry_transcript* transcript, uint32_t flags,
                                             gantry_graph** graph) {
  return guard(graph, [&] {
    Transcript& followed = transcript_of(transcript);
    return Ref<Graph>::make(followed.device(), flags, &followed).leak();
  });
}

gantry_error* gantry_transcript_check_plugins(const gantry_transcript* transcript) {
  return guard([&] { transcript_of(transcript).check_plugins(); });
}

gantry_error* gantry_transcript_included_files(const gantry_transcript* transcript,
                                               void (*visit)(void*, const char*), void* context) {
  return guard([&] {
    for (const std::string& path : transcript_of(transcript).included_files()) {
      required(visit, "the visitor")(context, path.c_str());
    }
  });
}

gantry_error* gantry_bundle_write(gantry_transcript* const* transcripts, size_t transcript_count,
                                  const gantry_attachment* attachments, size_t attachment_count,
                                  const gantry_sink* output) {
  return guard_text(output, [&] {
    if (transcript_count == 0) refuse_null("the first transcript");
    Bundle bundle;
    for (const auto* transcript : required_span(transcripts, transcript_count, "the transcripts")) {
      add_transcript(bundle, transcript_of(transcript));
    }
    for (const auto& [name, data] :
         required_span(attachments, attachment_count, "the attachments")) {
      bundle.attachments.emplace(required_text(name, "an attachment's name"),
                                 gantry::sdk::view_of(data));
    }
    return bundle.write();
  });
}
