#include "device/kernel.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include "gantry/error.hpp"
#include "gantry/sdk/rounding.hpp"
#include "native/program.hpp"

namespace gantry::vulkan {

Kernel::Kernel(const Context& context, std::string name, Shader shader, FusedFma fused_fma,
               std::unique_ptr<Allocation> constants)
    : context_(context),
      name_(std::move(name)),
      shader_(std::move(shader)),
      fused_fma_(fused_fma),
      constants_(std::move(constants)) {
  const PhysicalDevice& physical = context.physical();
  for (const auto& [feature, place] : shader_.requirements) {
    if (physical.features.has(feature)) continue;
    throw Error(GANTRY_ERROR_UNSUPPORTED,
                fmt::format("{}: kernel '{}' needs the Vulkan feature {}, which {} lacks", place,
                            name_, name_of(feature), physical.name()));
  }
  if (shader_.push.size > physical.limits().maxPushConstantsSize) {
    refuse(fmt::format("it has {} bytes of push constants, and the limit is {}", shader_.push.size,
                       physical.limits().maxPushConstantsSize));
  }
  // Generated code can be split anywhere, so it is split only where this device must.
  std::ranges::copy(physical.limits().maxComputeWorkGroupCount,
                    shader_.interface.max_groups.data());

  const VkShaderModuleCreateInfo info{.sType = VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO,
                                      .codeSize = bytes_of(shader_.code).size(),
                                      .pCode = shader_.code.data()};
  module_ = {context, context.vkCreateShaderModule, info, context.vkDestroyShaderModule,
             "load a kernel"};
  if (!shader_.is_native) shader_.code = Spirv();
  create_layouts();
  if (has_one_pipeline()) pipeline(shader_.local_size.data(), 0);
}

// A kernel that is past the device's limits has none, and is refused when it is launched.
bool Kernel::has_one_pipeline() const {
  const VkPhysicalDeviceLimits& limits = context_.physical().limits();
  std::uint64_t group_size = 1;
  for (unsigned axis = 0; axis < 3; ++axis) {
    const std::uint32_t size = shader_.local_size[axis];
    if (shader_.local_size_ids[axis] || size > limits.maxComputeWorkGroupSize[axis]) return false;
    group_size *= size;
  }
  return group_size <= max_group_size() && !shader_.interface.has_dynamic_block &&
         shader_.local_memory <= limits.maxComputeSharedMemorySize;
}

void Kernel::create_layouts() {
  const VkPhysicalDeviceLimits& limits = context_.physical().limits();
  std::vector<VkDescriptorSetLayoutBinding> bindings;
  bindings.reserve(shader_.bindings.size());
  for (const auto [number, type] : shader_.bindings) {
    bindings.push_back({number, type, 1, VK_SHADER_STAGE_COMPUTE_BIT});
  }
  const std::size_t uniforms =
      std::ranges::count(shader_.bindings, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER, &Binding::type);
  if (uniforms > limits.maxPerStageDescriptorUniformBuffers ||
      bindings.size() - uniforms > limits.maxPerStageDescriptorStorageBuffers) {
    refuse(fmt::format("it binds more than {} storage buffers or {} uniform buffers",
                       limits.maxPerStageDescriptorStorageBuffers,
                       limits.maxPerStageDescriptorUniformBuffers));
  }
  if (bindings.size() > limits.maxPerStageResources) {
    refuse(fmt::format("it binds more than {} buffers", limits.maxPerStageResources));
  }
  if (!bindings.empty()) {
    const VkDescriptorSetLayoutCreateInfo set{
        .sType = VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
        .bindingCount = static_cast<std::uint32_t>(bindings.size()),
        .pBindings = bindings.data()};
    set_layout_ = {context_, context_.vkCreateDescriptorSetLayout, set,
                   context_.vkDestroyDescriptorSetLayout, "lay out a kernel's bindings"};
  }

  VkDescriptorSetLayout set = set_layout_.get();
  const VkPushConstantRange push{VK_SHADER_STAGE_COMPUTE_BIT, 0, shader_.push.size};
  const VkPipelineLayoutCreateInfo info{.sType = VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO,
                                        .setLayoutCount = set_layout_ ? 1U : 0U,
                                        .pSetLayouts = &set,
                                        .pushConstantRangeCount = push.size != 0 ? 1U : 0U,
                                        .pPushConstantRanges = &push};
  layout_ = {context_, context_.vkCreatePipelineLayout, info, context_.vkDestroyPipelineLayout,
             "lay out a kernel's arguments"};
}

VkPipeline Kernel::pipeline(const std::uint32_t* local_size, std::uint64_t dynamic_local_bytes) {
  Specialisation key{0, 0, 0, dynamic_block_size(dynamic_local_bytes)};
  for (unsigned axis = 0; axis < 3; ++axis) {
    if (shader_.local_size_ids[axis]) key[axis] = local_size[axis];
  }
  const std::scoped_lock lock(mutex_);
  Owned<VkPipeline>& pipeline = pipelines_[key];
  if (!pipeline) pipeline = create_pipeline(key);
  return pipeline.get();
}

// Rounds up, so that sizes which keep changing come to a few pipelines.
std::uint32_t Kernel::dynamic_block_size(std::uint64_t needed) const {
  const std::uint64_t limit = context_.physical().limits().maxComputeSharedMemorySize;
  if (shader_.interface.has_dynamic_block) {
    needed = align_up(std::max<std::uint64_t>(needed, 1), ir::kLocalAlignment);
  }
  check_local_memory(shader_.local_memory + needed);
  const std::uint64_t room =
      (limit - shader_.local_memory) / ir::kLocalAlignment * ir::kLocalAlignment;
  return std::min(std::bit_ceil(needed), room);
}

void Kernel::check_local_memory(std::uint64_t bytes) const {
  const std::uint64_t limit = context_.physical().limits().maxComputeSharedMemorySize;
  if (bytes <= limit) return;
  refuse(fmt::format("it needs {} bytes of local memory, and the limit is {}", bytes, limit));
}

ConstantValues Kernel::constants_for(const Specialisation& key) const {
  ConstantValues constants;
  if (!shader_.is_native) {
    constants = {{kDynamicLocalBytesId, key[3]},
                 {kFusesFloatsId, fused_fma_.of_floats},
                 {kFusesDoublesId, fused_fma_.of_doubles}};
  }
  for (unsigned axis = 0; axis < 3; ++axis) {
    const auto id = shader_.local_size_ids[axis];
    if (!id) continue;
    const std::uint32_t size = constants.emplace(*id, key[axis]).first->second;
    if (size == key[axis]) continue;
    refuse(fmt::format("constant {} is its local size on two axes, and cannot be both {} and {}",
                       *id, size, key[axis]));
  }
  return constants;
}

Owned<VkPipeline> Kernel::create_pipeline(const Specialisation& key) const {
  const ConstantValues given = constants_for(key);
  if (shader_.is_native) check_local_memory(native_local_memory(shader_, given));
  std::vector<std::uint32_t> values;
  std::vector<VkSpecializationMapEntry> entries;
  for (const auto& [id, value] : given) {
    entries.push_back({id, static_cast<std::uint32_t>(values.size() * sizeof value), sizeof value});
    values.push_back(value);
  }
  const VkSpecializationInfo constants{static_cast<std::uint32_t>(entries.size()), entries.data(),
                                       bytes_of(values).size(), values.data()};
  const VkComputePipelineCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO,
      .stage = {.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO,
                .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                .module = module_.get(),
                .pName = shader_.entry.c_str(),
                .pSpecializationInfo = &constants},
      .layout = layout_.get()};
  VkPipeline pipeline = VK_NULL_HANDLE;
  const VkResult result = context_.vkCreateComputePipelines(context_.device(), VK_NULL_HANDLE, 1,
                                                            &info, nullptr, &pipeline);
  if (result == VK_ERROR_UNKNOWN) {
    throw Error(GANTRY_ERROR_COMPILE,
                fmt::format("the Vulkan driver refused kernel '{}' and gave no reason; NVIDIA's "
                            "does so for private arrays of more than about 8 KiB",
                            name_));
  }
  check(result, fmt::format("compile kernel '{}'", name_).c_str());
  return {context_.device(), pipeline, context_.vkDestroyPipeline};
}

void Kernel::check_native(const gantry_launch_command& launch) const {
  const gantry_range& range = launch.range;
  for (unsigned axis = 0; axis < 3; ++axis) {
    if (range.offset[axis] != 0) refuse("a native kernel takes no global offset");
    if (!shader_.local_size_ids[axis] && range.local[axis] != shader_.local_size[axis]) {
      refuse(fmt::format("its local size on axis {} is {}, not {}", axis, shader_.local_size[axis],
                         range.local[axis]));
    }
    const std::uint64_t groups = range.global[axis] / range.local[axis];
    if (groups > shader_.interface.max_groups[axis]) {
      refuse(fmt::format("the launch has {} groups on axis {}, and a native kernel's limit is {}",
                         groups, axis, shader_.interface.max_groups[axis]));
    }
  }
  for (std::size_t i = 0; i < shader_.bindings.size(); ++i) {
    check_binding(i, launch.arguments[i].region);
  }
}

void Kernel::check_binding(std::size_t index, const gantry_region& region) const {
  const VkPhysicalDeviceLimits& limits = context_.physical().limits();
  const auto [number, type] = shader_.bindings[index];
  const bool is_uniform = type == VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
  const std::uint64_t alignment =
      is_uniform ? limits.minUniformBufferOffsetAlignment : limits.minStorageBufferOffsetAlignment;
  const std::uint64_t most =
      is_uniform ? limits.maxUniformBufferRange : limits.maxStorageBufferRange;
  const VkBufferUsageFlags usage =
      is_uniform ? VK_BUFFER_USAGE_UNIFORM_BUFFER_BIT : VK_BUFFER_USAGE_STORAGE_BUFFER_BIT;
  if (region.allocation == nullptr || region.size == 0) {
    refuse(fmt::format("binding {} takes no null or empty buffer", number));
  }
  if ((buffer_of(region).usage & usage) == 0) {
    refuse(fmt::format("the buffer for binding {} was not created for {} use", number,
                       is_uniform ? "uniform" : "storage"));
  }
  if (region.offset % alignment != 0) {
    refuse(fmt::format("the view for binding {} starts at byte {}, which is no multiple of {}",
                       number, region.offset, alignment));
  }
  if (region.size > most) {
    refuse(fmt::format("the buffer for binding {} has {} bytes, and the limit is {}", number,
                       region.size, most));
  }
}

void Kernel::refuse(const std::string& reason) const {
  throw Error(GANTRY_ERROR_UNSUPPORTED, fmt::format("kernel '{}' cannot run on {}: {}", name_,
                                                    context_.physical().name(), reason));
}

}  // namespace gantry::vulkan
