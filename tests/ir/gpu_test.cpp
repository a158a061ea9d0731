// The GPU rewrites and the argument block, with the interpreter in the place of the GPU.
#include <gmock/gmock.h>

#include <cstring>
#include <numeric>

#include "fixtures.hpp"
#include "gantry/ir/builder.hpp"
#include "gantry/ir/gpu/dispatch.hpp"
#include "gantry/ir/gpu/lower.hpp"
#include "gantry/ir/manifest.hpp"
#include "gantry/ir/testing/generator.hpp"
#include "gantry/ir/verify.hpp"
#include "gantry/ir/walk.hpp"

namespace gantry::ir::testing {
namespace {

// Limits so low that every launch is split and all local memory is dynamic.
GpuKernel lower_for_tiny_gpu(const Module& program, const gantry_facts& facts) {
  const Manifest manifest(program);
  GpuKernel kernel = lower_for_gpu(program, *manifest.get().kernels[0], facts,
                                   {.max_groups = {2, 1, 1}, .max_static_local_memory = 0});
  verify(kernel.module);
  return kernel;
}

// Gives the arguments as the launch leaves them.
std::vector<Bytes> run_lowered(GpuKernel kernel, const Launch& launch) {
  std::vector<Bytes> memory = launch.arguments;
  std::vector<gantry_launch_argument> arguments;
  arguments.reserve(memory.size());
  for (Bytes& bytes : memory) arguments.push_back({{.size = bytes.size()}, bytes.data()});
  gantry_launch_command command{.arguments = arguments.data(), .range = {.dimensions = 3}};
  for (unsigned axis = 0; axis < 3; ++axis) {
    command.range.local[axis] = launch.local[axis];
    command.range.global[axis] = std::uint64_t{launch.local[axis]} * launch.groups[axis];
    command.range.offset[axis] = launch.offset[axis];
  }

  const std::vector<Slot>& slots = kernel.interface.slots;
  Function& function = kernel.module.functions.front();
  ArgumentBlock block;
  const auto dispatch = [&](const std::array<std::uint32_t, 3>& groups) {
    if (kernel.dynamic_block)
      function.variables[*kernel.dynamic_block].size = block.dynamic_local_size();
    Launch part{.local = launch.local, .groups = groups};
    for (const Slot& slot : slots) {
      const auto* value = reinterpret_cast<const std::uint8_t*>(block.data()) + slot.offset;
      const std::string& constants = kernel.interface.constants;
      part.arguments.push_back(slot.source == Slot::Source::Buffer ? memory[slot.index]
                               : slot.source == Slot::Source::Constants
                                   ? Bytes(constants.begin(), constants.end())
                                   : Bytes(value, value + byte_size(slot.type)));
    }
    const Outcome outcome = interpret(kernel.module, function.name, part);
    for (std::size_t i = 0; i < slots.size(); ++i) {
      if (slots[i].source != Slot::Source::Buffer) continue;
      std::ranges::copy(outcome.arguments[i], memory[slots[i].index].begin());
    }
  };
  block.for_each_dispatch(kernel.interface, command, nullptr, 0, dispatch);
  return memory;
}

TEST(GpuLowering, KeepsWhatRandomKernelsCompute) {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    const RandomKernel random = generate_kernel(seed);
    const std::vector<Bytes> expected =
        interpret(random.module, kRandomKernelName, random.launch).arguments;
    const auto [x, y, z] = random.launch.local;
    const gantry_facts facts{
        .known = seed % 2 == 0
                     ? 0U
                     : GANTRY_FACT_LOCAL_SIZE | GANTRY_FACT_SMALL_IDS | GANTRY_FACT_ALIGNED_BUFFERS,
        .local_size = {x, y, z}};
    EXPECT_TRUE(run_lowered(lower_for_tiny_gpu(random.module, facts), random.launch) == expected)
        << "seed " << seed;
  }
}

// Reverses `count` scalars that start at byte `alignment` of a buffer.
Module reversing_kernel(Type scalar, unsigned count, unsigned alignment) {
  Module module{.files = {"test"}};
  Function& kernel = module.functions.emplace_back(
      Function{.name = "k", .is_kernel = true, .parameters = {{.kind = GANTRY_PARAMETER_GLOBAL}}});
  Builder builder(kernel, kernel.body);
  const Value buffer = builder.append({.op = Op::Argument}, Type::GlobalPointer);
  const Value start = builder.offset(buffer, builder.constant(Type::I64, alignment));
  Instruction store{.op = Op::Store, .immediate = alignment};
  store.operands = builder
                       .append({.op = Op::Load, .operands = {start}, .immediate = alignment},
                               std::vector(count, scalar))
                       .results;
  store.operands.push_back(start);
  std::ranges::reverse(store.operands);
  builder.append(std::move(store));
  return module;
}

TEST(GpuLowering, CutsAnyAccessIntoAlignedPieces) {
  Launch launch{.arguments = {Bytes(256)}};
  std::iota(launch.arguments[0].begin(), launch.arguments[0].end(), 0);
  for (const Type scalar : {Type::I8, Type::F16, Type::F32, Type::I64, Type::F64}) {
    for (const unsigned count : {2, 3, 7, 16}) {
      for (const unsigned alignment : {1, 2, 4, 8, 16, 64}) {
        SCOPED_TRACE(::testing::PrintToString(std::tuple(bit_width(scalar), count, alignment)));
        const Module program = reversing_kernel(scalar, count, alignment);
        const GpuKernel kernel = lower_for_tiny_gpu(program, {});
        EXPECT_EQ(run_lowered(kernel, launch), interpret(program, "k", launch).arguments);
        for_each_instruction(kernel.function().body, [&](const Instruction& load) {
          if (load.op != Op::Load) return;
          EXPECT_LE(load.results.size(), 4);
          EXPECT_LE(load.immediate, std::min(alignment, 16U));
          EXPECT_EQ(load.immediate,
                    load.results.size() * byte_size(kernel.function().type_of(load.result())));
        });
      }
    }
  }
}

// Divides each element of a buffer by its second argument.
Module dividing_kernel(Op op, Type type) {
  Module module{.files = {"test"}};
  const unsigned size = byte_size(type);
  Function& kernel = module.functions.emplace_back(Function{
      .name = "k",
      .is_kernel = true,
      .parameters = {{.kind = GANTRY_PARAMETER_GLOBAL}, {.size = size, .alignment = size}}});
  Builder builder(kernel, kernel.body);
  const Value place = builder.offset(builder.append({.op = Op::Argument}, Type::GlobalPointer),
                                     builder.binary(Op::Mul, builder.launch_query(Op::GlobalId, 0),
                                                    builder.constant(Type::I64, size)));
  const Value divisor = builder.append({.op = Op::Argument, .index = 1}, type);
  builder.store(place, builder.divide(op, builder.load(type, place), divisor));
  return module;
}

Bytes bytes_of(Type type, std::span<const std::uint64_t> numbers) {
  Bytes bytes;
  for (const std::uint64_t number : numbers) {
    for (unsigned bit = 0; bit < bit_width(type); bit += 8) bytes.push_back(number >> bit & 0xff);
  }
  return bytes;
}

TEST(GpuLowering, DividesExactlyByReciprocals) {
  std::vector<std::uint64_t> edges;
  for (const std::uint64_t middle : {1UL, 6UL, 641UL, 1UL << 16, 0x5555'5555UL, 1UL << 31,
                                     1UL << 32, 0x1234'5678'9abcUL, 1UL << 63}) {
    edges.insert(edges.end(), {middle - 1, middle, middle + 1, 1 - middle, -middle, -1 - middle});
  }
  for (const Type type : {Type::I32, Type::I64}) {
    for (const Op op : {Op::SignedDiv, Op::UnsignedDiv, Op::SignedRem, Op::UnsignedRem}) {
      const Module program = dividing_kernel(op, type);
      const GpuKernel kernel = lower_for_tiny_gpu(program, {});
      EXPECT_FALSE(kernel.interface.terms.empty());
      EXPECT_TRUE(unpack(pack({kernel.interface})).interface == kernel.interface);
      for (const std::uint64_t& divisor : edges) {
        const Launch launch{.local = {static_cast<std::uint32_t>(edges.size()), 1, 1},
                            .arguments = {bytes_of(type, edges), bytes_of(type, {&divisor, 1})}};
        EXPECT_EQ(run_lowered(kernel, launch), interpret(program, "k", launch).arguments)
            << name_of(op) << " of " << bit_width(type) << " bits by " << divisor;
      }
    }
  }
}

TEST(CompiledKernels, SurvivePackingAndAreRefusedIfCutShort) {
  CompiledKernel kernel{lower_for_tiny_gpu(generate_kernel(1).module, {}).interface, "code"};
  kernel.interface.constants = "constants";
  const std::string bytes = pack(kernel);
  EXPECT_TRUE(unpack(bytes).interface == kernel.interface);
  EXPECT_EQ(unpack(bytes).code, kernel.code);
  for (std::size_t size = 0; size < bytes.size(); ++size) {
    EXPECT_THAT(error_of([&] { unpack(bytes.substr(0, size)); }), ::testing::HasSubstr("damaged"));
  }
}

}  // namespace
}  // namespace gantry::ir::testing
