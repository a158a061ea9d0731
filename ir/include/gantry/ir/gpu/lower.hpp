// The rewrites that the CUDA, OpenCL and Vulkan backends share, after which a kernel can be
// printed.
#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <optional>
#include <string_view>

#include "gantry/ir/gpu/interface.hpp"
#include "gantry/ir/module.hpp"
#include "gantry/plugin/compiler.h"

namespace gantry::ir {

// The most groups in one dispatch on an NVIDIA GPU, whatever the API. OpenCL states no limit.
inline constexpr std::array<std::uint32_t, 3> kUsualMaxGroups{0x7FFF'FFFF, 65'535, 65'535};

// What a GPU API and its language can do.
struct GpuTarget {
  // As in Preparation.
  const Module* builtins = nullptr;
  std::function<bool(std::string_view builtin)> is_native;
  std::array<std::uint32_t, 3> max_groups = kUsualMaxGroups;
  // Local variables move to the dynamic block if together they are larger than this.
  std::uint64_t max_static_local_memory = UINT64_MAX;
  // Whether the code can hold this prepared kernel's program-scope constants. If not, or if unset,
  // they move to KernelInterface::constants and every constant pointer becomes a global one.
  std::function<bool(const Module& prepared)> holds_constants;
  // Whether the language converts F32 to I32 as the IR defines it.
  bool saturates_f32_to_i32 = false;
  // Whether the code may go to NVIDIA's compiler for C. The language then has the built-ins
  // `opaque32` and `opaque64`, which give their operand and keep that compiler from knowing it.
  bool has_opaque_functions = false;
};

// A prepared kernel in which, moreover:
// - Op::Argument reads the whole of slot `index`, and is never a local pointer;
// - the only launch queries are LocalId, LocalSize and GroupId, and they mean the hardware's,
//   within one dispatch;
// - a load or store moves 1, 2 or 4 numbers, never pointers, at an address that is a multiple of
//   their total size, 16 bytes at most; only 32 and 64-bit numbers come several at a time;
// - an F16 is only loaded, stored, passed on, bitcast, or converted to F32 and from F32 or F64;
// - a float converts only to I32 or I64 and, unless the target saturates, the result is not used
//   when the float is out of range.
struct GpuKernel {
  Module module;
  KernelInterface interface;
  std::array<std::uint32_t, 3> local_size{};   // All zero if only the launch knows.
  std::optional<std::uint32_t> dynamic_block;  // The local variable whose size the launch gives.

  const Function& function() const { return module.functions.front(); }
};

GpuKernel lower_for_gpu(const Module& program, const gantry_kernel_info& kernel,
                        const gantry_facts& facts, const GpuTarget& target);

// The set of gantry_fact that lower_for_gpu makes use of.
std::uint32_t facts_useful_on_gpu(const gantry_kernel_info& kernel) noexcept;

}  // namespace gantry::ir
