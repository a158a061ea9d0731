#include "code.hpp"

#include <utility>

#include "gantry/error.hpp"

namespace gantry::opencl {
namespace {

// It goes before the program, as the code of an ir::CompiledKernel.
struct CodeHeader {
  std::uint32_t has_block_in_memory;
  std::uint32_t max_group_size;
};

}  // namespace

Code Code::unpack(std::string_view bytes) {
  ir::CompiledKernel compiled = ir::unpack(bytes);
  CodeHeader header{};
  if (compiled.code.copy(reinterpret_cast<char*>(&header), sizeof header) != sizeof header) {
    throw Error(GANTRY_ERROR_INVALID_ARGUMENT, "the compiled OpenCL kernel is cut short");
  }
  return {{std::move(compiled.interface), header.has_block_in_memory != 0, header.max_group_size},
          compiled.code.substr(sizeof header)};
}

std::string Code::pack() const {
  const CodeHeader header{signature.has_block_in_memory, signature.max_group_size};
  return ir::pack({signature.interface,
                   std::string(reinterpret_cast<const char*>(&header), sizeof header) + program});
}

}  // namespace gantry::opencl
