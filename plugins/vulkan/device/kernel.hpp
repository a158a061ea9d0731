// A loaded shader: its layouts, its constants, and a pipeline for each way it is launched.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <string>

#include "device/memory.hpp"
#include "shader.hpp"

namespace gantry::vulkan {

// Whether the device's `fma` rounds once.
struct FusedFma {
  bool of_floats = false;
  bool of_doubles = false;
};

class Kernel {
 public:
  // `constants` holds those of the shader's interface, if it has any. Throws if the device lacks a
  // feature that the shader needs.
  Kernel(const Context& context, std::string name, Shader shader, FusedFma fused_fma = {},
         std::unique_ptr<Allocation> constants = nullptr);

  std::uint32_t max_group_size() const {
    return context_.physical().limits().maxComputeWorkGroupInvocations;
  }
  const std::string& name() const { return name_; }
  const Shader& shader() const { return shader_; }
  VkDeviceAddress constants_address() const { return constants_ ? constants_->address : 0; }
  VkPipelineLayout layout() const { return layout_.get(); }
  VkDescriptorSetLayout set_layout() const { return set_layout_.get(); }

  // Made at first use, or at loading if no launch can need another. May be called from several
  // threads at once.
  VkPipeline pipeline(const std::uint32_t* local_size, std::uint64_t dynamic_local_bytes);
  // Throws unless a native shader, whose ids come straight from the hardware, can run this launch.
  void check_native(const gantry_launch_command& launch) const;

 private:
  // The local size on the axes where the launch gives it, then the bytes of the dynamic block.
  using Specialisation = std::array<std::uint32_t, 4>;

  void create_layouts();
  bool has_one_pipeline() const;
  std::uint32_t dynamic_block_size(std::uint64_t needed) const;
  void check_local_memory(std::uint64_t bytes) const;
  ConstantValues constants_for(const Specialisation& key) const;
  Owned<VkPipeline> create_pipeline(const Specialisation& key) const;
  void check_binding(std::size_t index, const gantry_region& region) const;
  [[noreturn]] void refuse(const std::string& reason) const;

  const Context& context_;
  std::string name_;
  Shader shader_;
  FusedFma fused_fma_;
  std::unique_ptr<Allocation> constants_;
  Owned<VkShaderModule> module_;
  Owned<VkDescriptorSetLayout> set_layout_;
  Owned<VkPipelineLayout> layout_;
  std::mutex mutex_;
  std::map<Specialisation, Owned<VkPipeline>> pipelines_;
};

}  // namespace gantry::vulkan
