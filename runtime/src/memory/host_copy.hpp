// Copies within host memory. One thread reaches only a part of the memory's bandwidth.
#pragma once

#include <cstddef>

namespace gantry::core {

// As memmove, on up to `most_threads` threads that last as long as it does.
void copy_host_memory(std::byte* destination, const std::byte* source, std::size_t size,
                      unsigned most_threads);

}  // namespace gantry::core
