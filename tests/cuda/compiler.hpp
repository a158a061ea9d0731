// Calls the front end and the CUDA compiler through the plugin ABI, so no device is needed.
#pragma once

#include <string>
#include <string_view>

#include "gantry/ir/gpu/interface.hpp"
#include "gantry/ir/module.hpp"
#include "gantry/plugin/compiler.h"

namespace gantry::test {

inline constexpr std::uint32_t kBestFacts = ~std::uint32_t{0};

// Quoted includes start beside `path`.
ir::Module translate(std::string_view source, const std::string& path = "test.cl");

// Under the facts, a group is 64 by 2 unless the kernel requires otherwise, and a local argument
// has 1 KiB.
ir::CompiledKernel compile_for_cuda(const ir::Module& program, std::string_view kernel,
                                    const std::string& target, std::uint32_t known);

}  // namespace gantry::test
