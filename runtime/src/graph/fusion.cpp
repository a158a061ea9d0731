#include "graph/fusion.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "aot/transcript.hpp"
#include "gantry/sdk/boundary.hpp"
#include "kernel/compile.hpp"
#include "kernel/compiler_call.hpp"
#include "launch/binding.hpp"
#include "launch/launch.hpp"

namespace gantry::core {
namespace {

template <typename T>
std::vector<const T*> addresses_of(const std::vector<T>& items) {
  std::vector<const T*> addresses;
  addresses.reserve(items.size());
  for (const T& item : items) addresses.push_back(&item);
  return addresses;
}

gantry_graph_memory describe_memory(const Memory& memory) {
  gantry_graph_memory described{sizeof described, memory.lifetime, "", memory.size};
  const Temporary* temporary = memory.temporary;
  for (const Argument* argument : memory.arguments) {
    if (*described.name == '\0') described.name = argument->name.c_str();
  }
  if (temporary == nullptr) return described;
  if (*described.name == '\0') described.name = temporary->name.c_str();
  if (memory.lifetime == GANTRY_LIFETIME_GRAPH && !temporary->is_written) {
    described.pattern_size = temporary->initial->pattern_size;
    std::ranges::copy(temporary->initial->pattern, described.pattern);
  }
  return described;
}

// The work and its memories, as the plugin sees them.
class FusionRequest {
 public:
  FusionRequest(const Fuser& fuser, const Memories& memories) : fuser_(fuser), memories_(memories) {
    for (const Memory& memory : memories.all()) described_.push_back(describe_memory(memory));
    described_.push_back(
        {sizeof(gantry_graph_memory), GANTRY_LIFETIME_OUTSIDE, "the world outside", 1});
  }

  void add(const Work& work, const std::string& name, bool is_left_alone) {
    gantry_graph_step step{.struct_size = sizeof step, .name = name.c_str()};
    std::vector<gantry_step_argument>& arguments = arguments_.emplace_back();
    for (const Work::Operand& operand : work.operands) {
      const Argument& argument = *operand.argument;
      const Value& value = argument.value;
      arguments.push_back({.memory = argument.planned.memory,
                           .access = operand.access,
                           .offset = argument.planned.offset,
                           .size = value.size(),
                           .value = value.bytes.empty() ? nullptr : value.bytes.data(),
                           .varies = argument.varies,
                           .is_overwritten = memories_.overwrites(work, operand)});
      const Memory* memory = memories_.of(argument);
      is_left_alone |= memory != nullptr && memory->is_uncertain;
    }
    step.is_fill = work.kind == Work::Kind::Fill && !is_left_alone;
    if (work.kind == Work::Kind::Launch) add_code(work, is_left_alone, step);
    step.argument_count = static_cast<std::uint32_t>(arguments.size());
    step.arguments = arguments.data();
    steps_.push_back(step);
  }

  void ask(gantry_device_kind kind, const gantry_fusion_sink& answer) const {
    const auto memories = addresses_of(described_);
    const auto steps = addresses_of(steps_);
    const gantry_fusion_request request{sizeof request,
                                        kind,
                                        static_cast<std::uint32_t>(memories.size()),
                                        memories.data(),
                                        static_cast<std::uint32_t>(steps.size()),
                                        steps.data()};
    call_compiler(fuser_.fusion->fuse, fuser_.fusion->self, &request, &answer);
  }

 private:
  void add_code(const Work& work, bool is_left_alone, gantry_graph_step& step) {
    const Translation& translation = module_of(*work.kernel).translation();
    if (translation.compiler == nullptr || work.reports()) {
      // It may do more than write its buffers, so it must be kept, and in order with its like.
      arguments_.back().push_back({.memory = static_cast<std::int32_t>(described_.size() - 1),
                                   .access = GANTRY_ACCESS_READ | GANTRY_ACCESS_WRITE,
                                   .size = 1});
    } else if (translation.compiler == fuser_.compiler && !is_left_alone) {
      LaunchArguments arguments = work.launch_arguments();
      const Binding binding(*work.kernel, arguments.get(), Binding::Types::Ignored);
      step.range = check_launch(*work.kernel, binding, work.range, work.round_up);
      step.ir = sdk::bytes_of(translation.program.code);
      step.kernel = work.kernel->info.get();
    }
  }

  const Fuser& fuser_;
  const Memories& memories_;
  std::vector<gantry_graph_memory> described_;
  std::vector<std::vector<gantry_step_argument>> arguments_;
  std::vector<gantry_graph_step> steps_;
};

// The context of the answer's sink.
class FusionAnswer {
 public:
  FusionAnswer(Device& device, const Fuser& fuser, std::span<const Work> work, std::size_t memories)
      : device_(device), fuser_(fuser), given_(work), memory_count_(memories) {}

  gantry_fusion_sink sink() {
    return {sizeof(gantry_fusion_sink),   this,
            take<&FusionAnswer::keep>,    take<&FusionAnswer::launch>,
            take<&FusionAnswer::rely_on>, take<&FusionAnswer::shorten>,
            take<&FusionAnswer::explain>};
  }

  // Checking loads code, and so waits for things that must not be awaited inside the plugin's call,
  // for which a fork waits.
  Rewriting result() && {
    failure_.rethrow();
    for (std::size_t i = 0; i < work_of_fused_.size(); ++i) {
      Rewriting::Fused& made = rewriting_.fused[i];
      if (!made.failure.empty()) continue;
      const auto failure = failure_of([&] { rewriting_.work[work_of_fused_[i]].check(); });
      if (failure) made.failure = failure->what();
    }
    return std::move(rewriting_);
  }

 private:
  template <auto kMethod, typename Input>
  static void take(void* context, Input input) noexcept {
    auto& self = *static_cast<FusionAnswer*>(context);
    self.failure_.catch_from([&] { (self.*kMethod)(input); });
  }

  static void check_index(std::size_t index, std::size_t count, const char* what) {
    if (index < count) return;
    throw Error(GANTRY_ERROR_INTERNAL,
                fmt::format("its answer names {} {}, which does not exist", what, index));
  }
  const Work& step(std::uint32_t index) const {
    check_index(index, given_.size(), "step");
    return given_[index];
  }
  Argument* argument(gantry_argument_origin origin) const {
    const auto& operands = step(origin.step).operands;
    check_index(origin.argument, operands.size(), "argument");
    return operands[origin.argument].argument;
  }

  void keep(std::uint32_t index) { rewriting_.work.push_back(step(index)); }
  void rely_on(gantry_argument_origin origin) { rewriting_.relied_on.push_back(argument(origin)); }
  void shorten(std::uint32_t memory) {
    check_index(memory, memory_count_, "memory");
    rewriting_.shortened.push_back(memory);
  }
  void explain(const char* line) { rewriting_.explanation.append(line).push_back('\n'); }

  void launch(const gantry_fused_launch* written) {
    const gantry_fused_launch fused = read_sized(written);
    if (fused.step_count == 0 || fused.manifest == nullptr || fused.manifest->kernel_count != 1) {
      throw Error(GANTRY_ERROR_INTERNAL,
                  "a launch in its answer lacks its steps or its one kernel");
    }
    Rewriting::Fused made{.steps = {fused.steps, fused.steps + fused.step_count}};
    Work work{.kind = Work::Kind::Launch, .range = fused.range};
    for (const std::uint32_t index : made.steps) work.step = std::max(work.step, step(index).step);
    for (const gantry_argument_origin& origin : std::span(fused.arguments, fused.argument_count)) {
      work.operands.push_back({argument(origin)});
    }
    const auto failure = failure_of([&] {
      made.module = module_for(fused);
      work.kernel = &made.module->kernel(made.module->manifest().kernels[0]->name);
    });
    if (failure) made.failure = failure->what();
    work_of_fused_.push_back(rewriting_.work.size());
    rewriting_.work.push_back(std::move(work));
    rewriting_.fused.push_back(std::move(made));
  }

  std::shared_ptr<Module> module_for(const gantry_fused_launch& fused) const {
    const std::string_view ir = sdk::view_of(fused.ir);
    return fuser_.plans->share_module(std::string("fused:").append(ir), [&] {
      const DiskCache& cache = device_.setup().cache();
      Translation translation{
          .name = "<fused>",
          .program = {std::string(ir), std::make_shared<Manifest>(*fused.manifest, false)},
          .compiler = fuser_.compiler,
          .cache = &cache};
      if (cache.is_on()) {
        translation.code_identity =
            code_identity(*fuser_.compiler, device_.driver(), translation.program);
      }
      return translation;
    });
  }

  Device& device_;
  const Fuser& fuser_;
  std::span<const Work> given_;
  std::size_t memory_count_;
  Rewriting rewriting_;
  std::vector<std::size_t> work_of_fused_;
  DeferredFailure failure_;
};

}  // namespace

Fuser Fuser::find(Device& device, Transcript* transcript) {
  if (transcript != nullptr)
    return {&transcript->fusion(), &transcript->compiler(), &transcript->plans()};
  const Registry& registry = device.setup().registry();
  for (const gantry_compiler_factory& compiler : registry.compilers()) {
    if (device.driver().backend().name != compiler.backend) continue;
    if (const auto* fusion = registry.find_fusion(compiler.format))
      return {fusion, &compiler, &device.plans()};
  }
  return {.plans = &device.plans()};
}

Rewriting fuse(Device& device, const Fuser& fuser, std::span<const Work> work,
               const Memories& memories, std::span<const std::string> names,
               const std::vector<bool>& is_left_alone) {
  FusionRequest request(fuser, memories);
  for (std::size_t i = 0; i < work.size(); ++i) {
    in_step(work[i].step, [&] { request.add(work[i], names[i], is_left_alone[i]); });
  }
  FusionAnswer answer(device, fuser, work, memories.all().size());
  request.ask(device.driver().info().kind, answer.sink());
  return std::move(answer).result();
}

}  // namespace gantry::core
