#include "translating.hpp"

#include <cstring>

#include "gantry/error.hpp"
#include "gantry/ir/builtins.hpp"
#include "gantry/ir/prepare.hpp"
#include "gantry/ir/testing/interpreter.hpp"
#include "gantry/ir/verify.hpp"
#include "gantry/ir/walk.hpp"
#include "gantry/sdk/boundary.hpp"

namespace gantry::frontend::test {

Translation translated(std::string_view source, const Build& build) {
  const auto count = [](const auto& list) { return static_cast<std::uint32_t>(list.size()); };
  const gantry_build_options options{sizeof(gantry_build_options),
                                     count(build.defines),
                                     build.defines.data(),
                                     count(build.include_dirs),
                                     build.include_dirs.data(),
                                     count(build.flags),
                                     build.flags.data()};
  const gantry_bytes text = sdk::bytes_of(source);
  Translation translation = translate({.struct_size = sizeof(gantry_source),
                                       .name = build.name.c_str(),
                                       .text = text,
                                       .options = &options,
                                       .features = build.features,
                                       .device_name = "Tiny"});
  ir::verify(translation.module);
  return translation;
}

std::string error_of(std::string_view source, const Build& build) {
  try {
    translated(source, build);
    return "no error";
  } catch (const Error& error) {
    return error.what();
  }
}

ir::Module prepared(std::string_view source, const Build& build) {
  return ir::prepare_kernel(
      translated(source, build).module, "k",
      {.builtins = &ir::portable_builtins(), .is_native = ir::testing::is_core_builtin});
}

void interpret_bytes(const ir::Module& kernel,
                     std::initializer_list<std::span<const std::byte>> values,
                     std::span<std::byte> buffer) {
  ir::testing::Launch launch;
  const auto add = [&](std::span<const std::byte> bytes) {
    std::memcpy(launch.arguments.emplace_back(bytes.size()).data(), bytes.data(), bytes.size());
  };
  add(buffer);
  for (const auto value : values) add(value);
  std::memcpy(buffer.data(), ir::testing::interpret(kernel, "k", launch).arguments[0].data(),
              buffer.size());
}

std::size_t count_of(const ir::Module& module, ir::Op op) {
  std::size_t count = 0;
  for (const ir::Function& function : module.functions) {
    ir::for_each_instruction(function.body, [&](const ir::Instruction& instruction) {
      if (instruction.op == op) ++count;
    });
  }
  return count;
}

}  // namespace gantry::frontend::test
