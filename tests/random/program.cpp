#include "program.hpp"

#include <fmt/format.h>

#include "dice.hpp"
#include "kernel_writer.hpp"

namespace gantry::random {
namespace {

using Shape = std::array<std::size_t, 3>;

Words awkward_words(Dice& dice, std::size_t count) {
  Words words(count);
  for (std::uint32_t& word : words) word = static_cast<std::uint32_t>(dice.awkward_bits(32));
  return words;
}

Launch any_launch(Dice& dice) {
  Launch launch{};
  launch.local = dice.pick<Shape>({{64, 1, 1},
                                   {32, 1, 1},
                                   {96, 1, 1},
                                   {37, 1, 1},
                                   {5, 1, 1},
                                   {16, 4, 1},
                                   {7, 3, 1},
                                   {4, 3, 2}});
  launch.global = launch.local;
  launch.global[launch.local[1] > 1 ? dice.below(2) : 0] *= dice.between(2, 3);
  if (dice.one_in(4)) launch.offset = {dice.below(20), dice.below(3), 0};
  launch.n = dice.between(1, 100);
  launch.input = awkward_words(dice, kInputWords);
  return launch;
}

// `lid` numbers the work-items of a group, and `gid` all of them, group by group.
std::string ids(const Launch& launch) {
  if (launch.local[1] == 1) {
    return "  uint lid = get_local_id(0), gid = get_global_id(0) - get_global_offset(0);\n";
  }
  return R"(  uint lid = get_local_id(0) +
             get_local_size(0) * (get_local_id(1) + get_local_size(1) * get_local_id(2));
  uint gid = lid + SIZE * (get_group_id(0) + get_num_groups(0) * get_group_id(1));
)";
}

std::string prologue(const Launch& launch) {
  return fmt::format(R"(// Launched with global size {}, local size {}, offset {} and n = {}.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define SIZE {}u
#define ITEMS {}u
#define PARAMETERS \
  global uint* totals, global uint* out, global const uint* in, uint n, uint gid, uint lid
#define ARGUMENTS totals, out, in, n, gid, lid
)",
                     fmt::join(launch.global, "x"), fmt::join(launch.local, "x"),
                     fmt::join(launch.offset, ","), launch.n, launch.group_size(), launch.items());
}

}  // namespace

RandomProgram generate_program(Seeds seeds) {
  Dice dice(~(seeds.first / kBatchSize));
  RandomProgram program{.launch = any_launch(dice)};
  const Words initial = awkward_words(dice, program.launch.words_per_kernel());

  program.source = prologue(program.launch);
  std::string calls;
  for (std::uint64_t seed = seeds.first; seed < seeds.end; ++seed) {
    const KernelText kernel = KernelWriter(seed).write();
    program.source += kernel.definitions;
    const std::size_t start = program.output.size();
    calls += fmt::format(R"(  local {0} shared{1}[SIZE];
  local uint counts{1}[2];
  kernel{1}(output + {2}, output + {3}, in, n, gid, lid, shared{1}, counts{1});
)",
                         kernel.shared.name(), seed, start, start + kTotalWords);
    program.output.insert(program.output.end(), initial.begin(), initial.end());
  }
  program.source += fmt::format(
      "\nkernel void {}(global uint* output, global const uint* in, uint n) {{\n{}{}}}\n",
      kEntryPoint, ids(program.launch), calls);
  return program;
}

}  // namespace gantry::random
