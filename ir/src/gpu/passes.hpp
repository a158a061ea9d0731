// The steps of lower_for_gpu.
#pragma once

#include <cstdint>

#include "gantry/ir/builder.hpp"
#include "gantry/ir/gpu/lower.hpp"
#include "gantry/ir/gpu/rewrite.hpp"

namespace gantry::ir {

// Emits a read of `slot`, which joins the interface if it is new.
Value read_slot(Builder& builder, KernelInterface& interface, const Slot& slot);

// Makes parameters slots, and local arguments offsets into the dynamic block.
void lower_arguments(GpuKernel& kernel);

// Lets the buffers for which it is safe be `restrict`, given that no written one overlaps another.
void mark_restrict(GpuKernel& kernel, const gantry_kernel_info& info);

// Moves local variables to the start of the dynamic block if they take more than `limit` bytes.
void move_large_locals(GpuKernel& kernel, std::uint64_t limit);

// Moves program-scope constants out of the code, to a buffer that the backend fills.
void move_constants(GpuKernel& kernel);

// Gives the slots their order and offsets, and the function parameters to match. Comes last.
void lay_out_slots(GpuKernel& kernel);

// Skips the work-items that only fill up the last group on an axis.
void guard_ragged_groups(GpuKernel& kernel);

// Computes ids and sizes from the hardware's ids and from slots, in 32 bits if they are small.
void lower_launch_queries(GpuKernel& kernel, std::uint32_t facts);

// Cuts loads and stores into the widest aligned pieces that hardware moves at once.
void split_accesses(Function& kernel);

// Replaces divisions by numbers that are the same for the whole launch. Needs queries lowered.
void divide_by_reciprocals(GpuKernel& kernel);

// Computes with halves in single precision. Each of + - * / still rounds correctly.
void widen_halves(Function& kernel);

// Makes float-to-integer conversions saturate where the language does not.
void saturate_conversions(Function& kernel, bool saturates_f32_to_i32);

// Passes narrow signed numbers through GpuTarget's opaque functions.
void hide_signed_fields(Function& kernel);

}  // namespace gantry::ir
