#include "native/reflection.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <map>
#include <optional>
#include <tuple>
#include <utility>

#include "compiler/spirv.hpp"
#include "gantry/error.hpp"
#include "gantry/sdk/rounding.hpp"

namespace gantry::vulkan {
namespace {

using Id = std::uint32_t;

constexpr std::uint32_t kWhole = UINT32_MAX;  // In place of a member's index.
constexpr std::uint64_t kHugeSize = UINT32_MAX;
constexpr std::uint64_t kAddressSize = sizeof(VkDeviceAddress);
constexpr std::uint32_t kLargestBinding =
    65'535;  // A driver may take memory for each number below.
constexpr std::uint32_t kMostPushBytes = 4096;
constexpr std::uint32_t kFirstVersionToListAllVariables = 0x0001'0400;

// What the code does not lay out is laid out as std430 would, the most that a driver may take.
struct SpirvType {
  std::uint64_t stride() const { return align_up(size, alignment); }
  // In a struct. A member may follow a vector of three directly.
  std::uint64_t footprint() const { return op == spv::OpTypeVector ? size : stride(); }

  spv::Op op = spv::OpNop;
  std::uint64_t size = 0;
  std::uint64_t alignment = 1;
  gantry_dtype dtype = GANTRY_DTYPE_NONE;  // These two are of a scalar or a vector.
  std::uint32_t width = 1;
  std::span<const Id> parts;  // A struct's members, or what an array holds or a pointer points to.
};

gantry_dtype integer_dtype(std::uint32_t bits, bool is_signed) {
  return static_cast<gantry_dtype>((is_signed ? GANTRY_DTYPE_INT8 : GANTRY_DTYPE_UINT8) +
                                   2 * std::countr_zero(bits / 8));
}

gantry_dtype real_dtype(std::uint32_t bits) {
  return static_cast<gantry_dtype>(GANTRY_DTYPE_FLOAT16 + std::countr_zero(bits / 16));
}

class Reflector {
 public:
  Reflector(const Spirv& code, const std::string& file)
      : file_(file), version_(code[1]), instructions_(instructions_of(code)) {
    for (const SpirvInstruction& instruction : instructions_) index(instruction);
  }

  std::vector<NativeKernel> kernels() {
    if (entries_.empty()) refuse("has no compute shader");
    std::vector<NativeKernel> kernels;
    kernels.reserve(entries_.size());
    for (const SpirvInstruction& entry : entries_) kernels.push_back(kernel_for(entry));
    return kernels;
  }

 private:
  struct Variable {
    Id id;
    Id type;  // Of what it holds.
    std::uint32_t storage;
  };

  void index(const SpirvInstruction& instruction) {
    const auto& [op, in] = instruction;
    const auto optional = [&](std::size_t i) {
      return i < instruction.operands.size() ? instruction.operands[i] : 0;
    };
    switch (op) {
      case spv::OpDecorationGroup: refuse("has a decoration group, which Gantry does not read");
      case spv::OpEntryPoint:
        if (in[0] == spv::ExecutionModelGLCompute) entries_.push_back(instruction);
        break;
      case spv::OpExecutionMode:
        if (in[1] == spv::ExecutionModeLocalSize) local_sizes_[in[0]] = {in[2], in[3], in[4]};
        break;
      case spv::OpName: names_[{in[0], kWhole}] = instruction.text(1); break;
      case spv::OpMemberName: names_[{in[0], in[1]}] = instruction.text(2); break;
      case spv::OpDecorate: decorations_[{in[0], kWhole, in[1]}] = optional(2); break;
      case spv::OpMemberDecorate: decorations_[{in[0], in[1], in[2]}] = optional(3); break;
      case spv::OpConstant:
      case spv::OpSpecConstant: constants_[in[1]] = in[2]; break;
      case spv::OpConstantComposite:
      case spv::OpSpecConstantComposite:
        if (decoration(in[1], spv::DecorationBuiltIn) == spv::BuiltInWorkgroupSize) {
          local_size_constants_ = in.subspan(2);
        }
        break;
      case spv::OpTypeForwardPointer: types_[in[0]] = {op, kAddressSize, kAddressSize}; break;
      case spv::OpVariable:
        if (in[2] != spv::StorageClassFunction)
          variables_.push_back({in[1], types_[in[0]].parts[0], in[2]});
        break;
      default:
        if (op >= spv::OpTypeVoid && op <= spv::OpTypePointer)
          types_[in[0]] = type_from(instruction);
    }
  }

  SpirvType type_from(const SpirvInstruction& instruction) {
    const auto& [op, in] = instruction;
    switch (op) {
      case spv::OpTypeBool: return {op, 4, 4};
      case spv::OpTypeInt: return {op, in[1] / 8, in[1] / 8, integer_dtype(in[1], in[2] != 0)};
      case spv::OpTypeFloat: return {op, in[1] / 8, in[1] / 8, real_dtype(in[1])};
      case spv::OpTypeVector: {
        const SpirvType& scalar = types_[in[1]];
        return {op, scalar.size * in[2], std::bit_ceil(scalar.size * in[2]), scalar.dtype, in[2]};
      }
      case spv::OpTypeMatrix:
        return {.op = op,
                .size = types_[in[1]].stride() * in[2],
                .alignment = types_[in[1]].alignment,
                .width = in[2],
                .parts = in.subspan(1, 1)};
      case spv::OpTypeArray: {
        const std::uint64_t stride = decoration(in[0], spv::DecorationArrayStride)
                                         .value_or(std::min(types_[in[1]].stride(), kHugeSize));
        return {.op = op,
                .size = std::min(stride * constants_[in[2]], kHugeSize),
                .alignment = types_[in[1]].alignment,
                .parts = in.subspan(1, 1)};
      }
      case spv::OpTypeRuntimeArray: return {.op = op, .parts = in.subspan(1)};
      case spv::OpTypePointer:
        return {.op = op, .size = kAddressSize, .alignment = kAddressSize, .parts = in.subspan(2)};
      case spv::OpTypeStruct: return struct_type(in[0], in.subspan(1));
      default: return {op};
    }
  }

  std::uint64_t member_size(Id structure, std::uint32_t member, Id type) {
    const SpirvType& matrix = types_[type];
    const auto stride = decoration(structure, spv::DecorationMatrixStride, member);
    if (!stride || matrix.op != spv::OpTypeMatrix) return types_[type].size;
    const bool has_rows = decoration(structure, spv::DecorationRowMajor, member).has_value();
    return std::uint64_t{*stride} * (has_rows ? types_[matrix.parts[0]].width : matrix.width);
  }

  SpirvType struct_type(Id structure, std::span<const Id> members) {
    SpirvType type{.op = spv::OpTypeStruct, .parts = members};
    for (std::uint32_t i = 0; i < members.size(); ++i) {
      const SpirvType& member = types_[members[i]];
      const auto offset = decoration(structure, spv::DecorationOffset, i);
      const std::uint64_t end = offset ? *offset + member_size(structure, i, members[i])
                                       : align_up(type.size, member.alignment) + member.footprint();
      type.size = std::min(std::max(type.size, end), kHugeSize);
      type.alignment = std::max(type.alignment, member.alignment);
    }
    return type;
  }

  std::optional<std::uint32_t> decoration(Id id, spv::Decoration kind,
                                          std::uint32_t member = kWhole) const {
    const auto found = decorations_.find({id, member, kind});
    return found != decorations_.end() ? std::optional(found->second) : std::nullopt;
  }

  NativeKernel kernel_for(const SpirvInstruction& entry) {
    NativeKernel kernel{.shader = {.entry = std::string(entry.text(2)), .is_native = true}};
    read_local_size(entry.operands[1], kernel.shader);

    // A shader that stands alone takes all that it declares, used or not.
    const std::span<const Id> used = entry.operands.subspan(3 + kernel.shader.entry.size() / 4);
    const bool takes_all = entries_.size() == 1 || version_ < kFirstVersionToListAllVariables;
    std::map<std::uint32_t, Variable> buffers;
    std::optional<Id> pushed;
    LocalMemoryBound shared;
    for (const Variable& variable : variables_) {
      if (!takes_all && std::ranges::count(used, variable.id) == 0) continue;
      if (variable.storage == spv::StorageClassWorkgroup) {
        shared.add(types_[variable.type].size, types_[variable.type].alignment);
      } else if (variable.storage == spv::StorageClassPushConstant) {
        if (std::exchange(pushed, variable.type))
          refuse("has more than one block of push constants");
      } else if (const auto number = decoration(variable.id, spv::DecorationBinding)) {
        check_buffer(variable, *number);
        const Variable& first = buffers.emplace(*number, variable).first->second;
        if (is_storage(first) != is_storage(variable)) {
          refuse(fmt::format("has binding {} as both a storage and a uniform buffer", *number));
        }
      }
    }
    kernel.shader.local_memory = shared.bytes();
    if (buffers.size() > kMostDescriptors)
      refuse(fmt::format("has more than {} bindings", kMostDescriptors));
    for (const auto& [number, variable] : buffers) add_binding(kernel, number, variable);
    if (pushed) add_push_constants(kernel, *pushed);
    return kernel;
  }

  void read_local_size(Id entry, Shader& shader) {
    shader.local_size = local_sizes_[entry];
    for (std::size_t axis = 0; axis < local_size_constants_.size() && axis < 3; ++axis) {
      const Id constant = local_size_constants_[axis];
      shader.local_size_ids[axis] = decoration(constant, spv::DecorationSpecId);
      shader.local_size[axis] = shader.local_size_ids[axis] ? 0 : constants_[constant];
    }
  }

  void check_buffer(const Variable& variable, std::uint32_t number) {
    if (number > kLargestBinding) {
      refuse(fmt::format("has binding {}, and the largest allowed is {}", number, kLargestBinding));
    }
    if (decoration(variable.id, spv::DecorationDescriptorSet) != 0) {
      refuse(fmt::format("has binding {} outside descriptor set 0", number));
    }
    if (types_[variable.type].op != spv::OpTypeStruct) {
      refuse(fmt::format("has binding {}, which is not one storage or uniform buffer", number));
    }
  }

  bool is_storage(const Variable& buffer) const {
    return buffer.storage == spv::StorageClassStorageBuffer ||
           decoration(buffer.type, spv::DecorationBufferBlock);
  }

  void add_binding(NativeKernel& kernel, std::uint32_t number, const Variable& variable) {
    kernel.shader.bindings.push_back({number, is_storage(variable)
                                                  ? VK_DESCRIPTOR_TYPE_STORAGE_BUFFER
                                                  : VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER});
    std::string_view name = names_[{variable.id, kWhole}];
    if (name.empty()) name = names_[{variable.type, 0}];
    kernel.parameters.push_back(buffer_parameter(
        name.empty() ? fmt::format("binding{}", number) : std::string(name), variable.type));
  }

  // A block that is one array of numbers takes buffers of that type, and any other takes any.
  NativeParameter buffer_parameter(std::string name, Id block) {
    SpirvType element;
    if (const SpirvType& type = types_[block];
        type.op == spv::OpTypeStruct && type.parts.size() == 1) {
      const SpirvType& member = types_[type.parts[0]];
      if (member.op == spv::OpTypeRuntimeArray) element = types_[member.parts[0]];
    }
    if (element.dtype == GANTRY_DTYPE_NONE) element = {};
    return {GANTRY_PARAMETER_GLOBAL, std::move(name), element.dtype, element.width,
            static_cast<std::uint32_t>(element.size)};
  }

  void add_push_constants(NativeKernel& kernel, Id block) {
    if (types_[block].size > kMostPushBytes) {
      refuse(fmt::format("has more than {} bytes of push constants", kMostPushBytes));
    }
    Shader& shader = kernel.shader;
    shader.interface.block_size = shader.push.size = shader.push.block_bytes =
        align_up(types_[block].size, 4);
    for (std::uint32_t i = 0; i < types_[block].parts.size(); ++i)
      add_push_member(kernel, block, i);
  }

  void add_push_member(NativeKernel& kernel, Id block, std::uint32_t member) {
    const Id id = types_[block].parts[member];
    const SpirvType& type = types_[id];
    std::string name(names_[{block, member}]);
    if (name.empty()) name = fmt::format("constant{}", member);
    std::vector<ir::Slot>& slots = kernel.shader.interface.slots;
    ir::Slot slot{.index = static_cast<std::uint32_t>(kernel.parameters.size()),
                  .offset = decoration(block, spv::DecorationOffset, member).value_or(0)};
    if (type.op == spv::OpTypePointer) {
      slot.source = ir::Slot::Source::Buffer;
      slot.type = ir::Type::GlobalPointer;
      slots.push_back(slot);
      kernel.parameters.push_back(buffer_parameter(std::move(name), type.parts[0]));
      return;
    }
    const auto size = static_cast<std::uint32_t>(member_size(block, member, id));
    slot.type = size % 4 == 0 ? ir::Type::I32 : ir::Type::I8;
    for (const unsigned step = ir::byte_size(slot.type); slot.within < size;
         slot.within += step, slot.offset += step) {
      slots.push_back(slot);
    }
    kernel.parameters.push_back({GANTRY_PARAMETER_VALUE, std::move(name), type.dtype,
                                 type.op == spv::OpTypeVector ? type.width : 1, size});
  }

  [[noreturn]] void refuse(std::string_view fault) const {
    throw Error(GANTRY_ERROR_UNSUPPORTED, fmt::format("{} {}", file_, fault));
  }

  const std::string& file_;
  std::uint32_t version_;
  std::vector<SpirvInstruction> instructions_;
  std::vector<SpirvInstruction> entries_;
  std::vector<Variable> variables_;
  std::map<Id, SpirvType> types_;
  std::map<Id, std::uint32_t> constants_;
  std::map<Id, std::array<std::uint32_t, 3>> local_sizes_;
  std::span<const Id> local_size_constants_;  // They overrule every entry's own.
  std::map<std::pair<Id, std::uint32_t>, std::string_view> names_;
  std::map<std::tuple<Id, std::uint32_t, std::uint32_t>, std::uint32_t> decorations_;
};

}  // namespace

std::vector<NativeKernel> reflect(const Spirv& code, const std::string& file) {
  return Reflector(code, file).kernels();
}

}  // namespace gantry::vulkan
