#include "native/needs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "compiler/spirv.hpp"
#include "gantry/error.hpp"

namespace gantry::vulkan {
namespace {

struct CapabilityNeed {
  spv::Capability capability;
  Feature feature;
};

constexpr CapabilityNeed kCapabilityNeeds[] = {
    {spv::CapabilityPhysicalStorageBufferAddresses, Feature::DeviceAddresses},
    {spv::CapabilityInt64, Feature::Int64},
    {spv::CapabilityInt16, Feature::Int16},
    {spv::CapabilityInt8, Feature::Int8},
    {spv::CapabilityFloat16, Feature::Float16},
    {spv::CapabilityFloat64, Feature::Float64},
    {spv::CapabilityStorageBuffer8BitAccess, Feature::Storage8},
    {spv::CapabilityStorageBuffer16BitAccess, Feature::Storage16},
};

struct SubgroupNeed {
  spv::Capability capability;
  VkSubgroupFeatureFlags operations;
  std::string_view name;
};

constexpr SubgroupNeed kSubgroupNeeds[] = {
    {spv::CapabilityGroupNonUniform, VK_SUBGROUP_FEATURE_BASIC_BIT, "basic"},
    {spv::CapabilityGroupNonUniformVote, VK_SUBGROUP_FEATURE_VOTE_BIT, "vote"},
    {spv::CapabilityGroupNonUniformArithmetic, VK_SUBGROUP_FEATURE_ARITHMETIC_BIT, "arithmetic"},
    {spv::CapabilityGroupNonUniformBallot, VK_SUBGROUP_FEATURE_BALLOT_BIT, "ballot"},
    {spv::CapabilityGroupNonUniformShuffle, VK_SUBGROUP_FEATURE_SHUFFLE_BIT, "shuffle"},
    {spv::CapabilityGroupNonUniformShuffleRelative, VK_SUBGROUP_FEATURE_SHUFFLE_RELATIVE_BIT,
     "relative shuffle"},
    {spv::CapabilityGroupNonUniformClustered, VK_SUBGROUP_FEATURE_CLUSTERED_BIT, "clustered"},
    {spv::CapabilityGroupNonUniformQuad, VK_SUBGROUP_FEATURE_QUAD_BIT, "quad"},
};

// Those that Vulkan 1.2 takes with no extension of its own.
constexpr std::string_view kCoreExtensions[] = {
    "SPV_EXT_descriptor_indexing",
    "SPV_EXT_shader_viewport_index_layer",
    "SPV_KHR_16bit_storage",
    "SPV_KHR_8bit_storage",
    "SPV_KHR_device_group",
    "SPV_KHR_float_controls",
    "SPV_KHR_multiview",
    "SPV_KHR_physical_storage_buffer",
    "SPV_KHR_shader_draw_parameters",
    "SPV_KHR_storage_buffer_storage_class",
    "SPV_KHR_variable_pointers",
    "SPV_KHR_vulkan_memory_model",
};

// What these need, if anything, depends on their use.
bool is_checked_at_use(spv::Capability capability) {
  return capability <= spv::CapabilityShader || capability == spv::CapabilityInt64Atomics ||
         (capability >= spv::CapabilityDenormPreserve &&
          capability <= spv::CapabilityRoundingModeRTZ);
}

class NeedChecker {
 public:
  NeedChecker(const PhysicalDevice& device, std::string_view file) : device_(device), file_(file) {}

  void check(const SpirvInstruction& instruction) {
    const auto& [op, in] = instruction;
    switch (op) {
      case spv::OpCapability: return check_capability(static_cast<spv::Capability>(in[0]));
      case spv::OpExtension:
        if (std::ranges::count(kCoreExtensions, instruction.text(0)) != 0) return;
        refuse_always(fmt::format("the extension {}", instruction.text(0)));
      case spv::OpExecutionMode:
        return check_mode(static_cast<spv::ExecutionMode>(in[1]), in.back());
      case spv::OpVariable:
        if (in[2] == spv::StorageClassWorkgroup && in.size() > 3) {
          refuse_always("shared variables that start as zero");
        }
        break;
      case spv::OpGroupNonUniformBroadcast:
      case spv::OpGroupNonUniformQuadBroadcast:
        if (!constants_.contains(in.back())) need(Feature::SubgroupDynamicBroadcast);
        break;
      default: break;
    }
    note(instruction);
    if (op >= spv::OpGroupNonUniformElect && op <= spv::OpGroupNonUniformQuadSwap) {
      if (extended_types_.contains(in[0])) need(Feature::SubgroupExtendedTypes);
    } else if (op >= spv::OpAtomicLoad && op <= spv::OpAtomicXor) {
      check_atomic(in[op == spv::OpAtomicStore ? 0 : 2]);
    }
  }

 private:
  // Keeps what later instructions are judged by.
  void note(const SpirvInstruction& instruction) {
    const auto& [op, in] = instruction;
    switch (op) {
      case spv::OpTypeInt:
        if (in[1] != 32) extended_types_.insert(in[0]);
        if (in[1] == 64) longs_.insert(in[0]);
        break;
      case spv::OpTypeFloat:
        if (in[1] == 16) extended_types_.insert(in[0]);
        break;
      case spv::OpTypeVector:
        if (extended_types_.contains(in[1])) extended_types_.insert(in[0]);
        break;
      case spv::OpTypePointer:
        if (longs_.contains(in[2])) long_pointers_[in[0]] = in[1];
        break;
      case spv::OpConstant:
      case spv::OpConstantNull:
      case spv::OpSpecConstant:
      case spv::OpSpecConstantOp: constants_.insert(in[1]); break;
      case spv::OpVariable:
      case spv::OpAccessChain:
      case spv::OpInBoundsAccessChain:
      case spv::OpPtrAccessChain:
      case spv::OpConvertUToPtr:
      case spv::OpBitcast:
      case spv::OpCopyObject:
      case spv::OpLoad:
      case spv::OpFunctionParameter:
        if (long_pointers_.contains(in[0])) long_pointers_[in[1]] = long_pointers_.at(in[0]);
        break;
      default: break;
    }
  }

  void check_capability(spv::Capability capability) const {
    if (is_checked_at_use(capability)) return;
    const auto* feature =
        std::ranges::find(kCapabilityNeeds, capability, &CapabilityNeed::capability);
    if (feature != std::end(kCapabilityNeeds)) return need(feature->feature);
    const auto* subgroup = std::ranges::find(kSubgroupNeeds, capability, &SubgroupNeed::capability);
    if (subgroup == std::end(kSubgroupNeeds)) {
      refuse_always(fmt::format("SPIR-V capability {}", static_cast<std::uint32_t>(capability)));
    }
    if ((device_.of_1_1.subgroupSupportedOperations & subgroup->operations) == 0) {
      refuse_here(fmt::format("{} operations on subgroups", subgroup->name));
    }
  }

  void check_mode(spv::ExecutionMode mode, Widths width) const {
    if (mode < spv::ExecutionModeDenormPreserve || mode > spv::ExecutionModeRoundingModeRTZ) return;
    if ((device_.widths_with(mode) & width) != 0) return;
    refuse_here(fmt::format("SPIR-V execution mode {} for floats of {} bits",
                            static_cast<std::uint32_t>(mode), width));
  }

  void check_atomic(std::uint32_t pointer) const {
    const auto found = long_pointers_.find(pointer);
    if (found == long_pointers_.end()) return;
    need(found->second == spv::StorageClassWorkgroup ? Feature::SharedInt64Atomics
                                                     : Feature::BufferInt64Atomics);
  }

  void need(Feature feature) const {
    if (!device_.features.has(feature))
      refuse_here(fmt::format("the Vulkan feature {}", name_of(feature)));
  }
  [[noreturn]] void refuse_here(std::string_view lacking) const {
    throw Error(GANTRY_ERROR_UNSUPPORTED,
                fmt::format("{} needs {}, which {} lacks", file_, lacking, device_.name()));
  }
  [[noreturn]] void refuse_always(std::string_view lacking) const {
    throw Error(GANTRY_ERROR_UNSUPPORTED,
                fmt::format("{} needs {}, which Gantry does not enable", file_, lacking));
  }

  const PhysicalDevice& device_;
  std::string_view file_;
  std::set<std::uint32_t> constants_;
  std::set<std::uint32_t> extended_types_;  // Those that subgroup operations need a feature for.
  std::set<std::uint32_t> longs_;           // The types of 64-bit integers.
  // Pointers to those, and the types of such pointers, each with its storage class.
  std::map<std::uint32_t, std::uint32_t> long_pointers_;
};

}  // namespace

void check_needs(const PhysicalDevice& device, const Spirv& code, std::string_view file) {
  NeedChecker checker(device, file);
  for (const SpirvInstruction& instruction : instructions_of(code)) checker.check(instruction);
}

}  // namespace gantry::vulkan
