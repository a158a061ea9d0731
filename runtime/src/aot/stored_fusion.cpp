#include "aot/stored_fusion.hpp"

#include <map>
#include <span>

#include "aot/transcript.hpp"
#include "gantry/sdk/boundary.hpp"
#include "registry/call.hpp"
#include "store/archive.hpp"
#include "store/seal.hpp"

namespace gantry::core {
namespace {

// One call of the sink.
struct FusionCall {
  enum Kind : std::uint8_t { kKeep, kLaunch, kRelyOn, kShorten, kExplain };

  static auto fields(auto& self) {
    return std::tie(self.kind, self.index, self.text, self.range, self.origins, self.steps);
  }

  Kind kind = kKeep;
  std::uint32_t index = 0;  // Of a step or a memory.
  std::string text{};       // A line, or the key of a program.
  gantry_range range{};
  std::vector<gantry_argument_origin> origins{};
  std::vector<std::uint32_t> steps{};
};

constexpr auto last_enumerator(FusionCall::Kind /*of*/) { return FusionCall::kExplain; }

// The context of an answer's sink.
struct FusionKeeper {
  template <typename Make>
  static void add(void* context, const Make& make) noexcept {
    auto& self = *static_cast<FusionKeeper*>(context);
    self.failure.catch_from([&] { self.calls.push_back(make()); });
  }

  static void keep(void* context, std::uint32_t step) noexcept {
    add(context, [&] { return FusionCall{FusionCall::kKeep, step}; });
  }
  static void launch(void* context, const gantry_fused_launch* fused) noexcept {
    add(context, [&] { return static_cast<FusionKeeper*>(context)->call_of(read_sized(fused)); });
  }
  static void rely_on(void* context, gantry_argument_origin origin) noexcept {
    add(context, [&] { return FusionCall{.kind = FusionCall::kRelyOn, .origins = {origin}}; });
  }
  static void shorten(void* context, std::uint32_t memory) noexcept {
    add(context, [&] { return FusionCall{FusionCall::kShorten, memory}; });
  }
  static void explain(void* context, const char* line) noexcept {
    add(context, [&] { return FusionCall{.kind = FusionCall::kExplain, .text = line}; });
  }

  FusionCall call_of(const gantry_fused_launch& fused) const {
    if (fused.manifest == nullptr)
      throw Error(GANTRY_ERROR_INTERNAL, "a launch in its answer has no manifest");
    return {.kind = FusionCall::kLaunch,
            .text = transcript.keep_fused({std::string(sdk::view_of(fused.ir)),
                                           std::make_shared<Manifest>(*fused.manifest, false)}),
            .range = fused.range,
            .origins = {fused.arguments, fused.arguments + fused.argument_count},
            .steps = {fused.steps, fused.steps + fused.step_count}};
  }

  const Transcript& transcript;
  std::vector<FusionCall> calls{};
  DeferredFailure failure{};
};

void ask_installed(const Transcript& transcript, const gantry_fusion_request& request,
                   const gantry_fusion_sink& sink) {
  const gantry_fusion_factory* installed = transcript.installed_fusion();
  if (installed == nullptr) {
    throw Error(GANTRY_ERROR_UNAVAILABLE,
                "the bundle has no plan for these steps and buffers, and none can be made here");
  }
  call_plugin(installed->fuse, installed->self, &request, &sink);
}

std::vector<FusionCall> ask_for_calls(const Transcript& transcript,
                                      const gantry_fusion_request& request) {
  FusionKeeper keeper{transcript};
  ask_installed(transcript, request,
                {sizeof(gantry_fusion_sink), &keeper, FusionKeeper::keep, FusionKeeper::launch,
                 FusionKeeper::rely_on, FusionKeeper::shorten, FusionKeeper::explain});
  keeper.failure.rethrow();
  return std::move(keeper.calls);
}

void give_launch(const FusionCall& call, const BuiltProgram& program,
                 const gantry_fusion_sink& sink) {
  const gantry_fused_launch fused{sizeof fused,
                                  sdk::bytes_of(program.code),
                                  &program.manifest->full(),
                                  call.range,
                                  static_cast<std::uint32_t>(call.origins.size()),
                                  call.origins.data(),
                                  static_cast<std::uint32_t>(call.steps.size()),
                                  call.steps.data()};
  sink.launch(sink.context, &fused);
}

void give_call(const Transcript& transcript, const FusionCall& call,
               const gantry_fusion_sink& sink) {
  switch (call.kind) {
    case FusionCall::kKeep: return sink.keep(sink.context, call.index);
    case FusionCall::kLaunch: return give_launch(call, transcript.program(call.text), sink);
    case FusionCall::kRelyOn: return sink.rely_on(sink.context, call.origins.at(0));
    case FusionCall::kShorten: return sink.shorten_lifetime(sink.context, call.index);
    case FusionCall::kExplain: return sink.explain(sink.context, call.text.c_str());
  }
}

// Of all but the values that vary, and the kind of device, which bears only on what pays.
std::string digest_of_request(const gantry_fusion_request& request) {
  Writer question;
  question(request.memory_count, request.step_count);
  for (const gantry_graph_memory* memory : std::span(request.memories, request.memory_count)) {
    question(memory->lifetime, memory->name, memory->size,
             std::span(memory->pattern, memory->pattern_size));
  }
  std::map<const void*, std::string> digests;
  for (const gantry_graph_step* step : std::span(request.steps, request.step_count)) {
    std::string& ir = digests[step->ir.data];
    if (ir.empty()) ir = digest_of(sdk::view_of(step->ir));
    question(step->name, ir, step->kernel != nullptr ? step->kernel->name : "", step->range,
             step->is_fill, step->argument_count);
    for (const gantry_step_argument& it : std::span(step->arguments, step->argument_count)) {
      const bool is_fixed = it.value != nullptr && !it.varies;
      question(it.memory, it.access, it.offset, it.size, it.varies, it.is_overwritten,
               sdk::view_of({it.value, is_fixed ? it.size : 0}));
    }
  }
  return digest_of(question.bytes);
}

void fuse_from(const Transcript& transcript, const gantry_fusion_request& request,
               const gantry_fusion_sink& sink) {
  const std::optional<std::string> kept =
      transcript.recall(&Answers::fusions, digest_of_request(request),
                        [&] { return encode(ask_for_calls(transcript, request)); });
  if (!kept) return ask_installed(transcript, request, sink);
  for (const FusionCall& call : decode<std::vector<FusionCall>>(*kept))
    give_call(transcript, call, sink);
}

}  // namespace

gantry_fusion_factory stored_fusion(Transcript& transcript, const char* format) {
  return {sizeof(gantry_fusion_factory), format, &transcript,
          [](void* self, const gantry_fusion_request* request, const gantry_fusion_sink* answer,
             const gantry_sink* error) {
            return sdk::guard(
                error, [&] { fuse_from(*static_cast<Transcript*>(self), *request, *answer); });
          }};
}

}  // namespace gantry::core
