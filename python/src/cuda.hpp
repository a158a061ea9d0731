// Orders Gantry's work with that of other libraries in the same CUDA context. Call these without
// the GIL.
#pragma once

#include <cstdint>

#include "gantry/device.hpp"

namespace gantry::python::cuda {

// DLPack's number for the legacy default stream, which is also the driver's.
inline constexpr std::uint64_t kLegacyStream = 1;

// The stream as DLPack numbers it.
std::uint64_t stream_number(const Stream& stream);
// Holds later work on `other` until what `stream` has queued is done, without holding the host.
void hold_until_done(std::uint64_t other, const Stream& stream);
// Waits for every stream of the context, whoever made it.
void finish_all_work(const Device& device) noexcept;

}  // namespace gantry::python::cuda
