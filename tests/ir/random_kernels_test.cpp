// Every pass, and the whole pipeline, must leave what a random kernel computes as it is.
#include <gtest/gtest.h>

#include <functional>

#include "fixtures.hpp"
#include "gantry/ir/manifest.hpp"
#include "gantry/ir/passes/dead_code.hpp"
#include "gantry/ir/passes/inline_calls.hpp"
#include "gantry/ir/passes/link.hpp"
#include "gantry/ir/passes/promote.hpp"
#include "gantry/ir/passes/simplify.hpp"
#include "gantry/ir/passes/uniform_barriers.hpp"
#include "gantry/ir/passes/unroll.hpp"
#include "gantry/ir/prepare.hpp"
#include "gantry/ir/serialize.hpp"
#include "gantry/ir/testing/generator.hpp"
#include "gantry/ir/text.hpp"
#include "gantry/ir/verify.hpp"

namespace gantry::ir::testing {
namespace {

void for_each_random_kernel(const std::function<void(const RandomKernel&)>& check) {
  const std::uint64_t count = random_kernel_count();
  for (std::uint64_t seed = 0; seed < count && !::testing::Test::HasFailure(); ++seed) {
    SCOPED_TRACE("seed " + std::to_string(seed));
    const RandomKernel random = generate_kernel(seed);
    EXPECT_NO_THROW(check(random));
  }
}

Outcome run_verified(const Module& module, const Launch& launch, Order order) {
  verify(module);
  return interpret(module, kRandomKernelName, launch, nullptr, order);
}

TEST(RandomKernels, KeepTheirResultsThroughEachPass) {
  int unrolled = 0;
  int with_divergent_barriers = 0;
  for_each_random_kernel([&](const RandomKernel& random) {
    const Outcome expected = run_verified(random.module, random.launch, Order::Forward);
    Module module = link(random.module, kRandomKernelName, nullptr, {});
    const auto check = [&](const char* pass) {
      SCOPED_TRACE(pass);
      const Outcome outcome = run_verified(module, random.launch, Order::Backward);
      EXPECT_TRUE(outcome.arguments == expected.arguments);
      return outcome;
    };
    inline_calls(module);
    check("inline");
    Function& kernel = module.functions.front();
    eliminate_dead_code(kernel);
    check("dead code");
    do {
      check("promote");
      simplify(kernel, module.constants);
      check("simplify");
    } while (promote_variables(kernel));
    unrolled += unroll_loops(kernel) ? 1 : 0;
    check("unroll");
    with_divergent_barriers += make_barriers_uniform(kernel) ? 1 : 0;
    EXPECT_FALSE(check("barriers").skipped_a_barrier);
    EXPECT_FALSE(make_barriers_uniform(kernel));
  });
  EXPECT_GT(unrolled, 10);
  EXPECT_GT(with_divergent_barriers, 5);
}

TEST(RandomKernels, KeepTheirResultsWhenPreparedWithOrWithoutFacts) {
  for_each_random_kernel([](const RandomKernel& random) {
    const Launch& launch = random.launch;
    const Outcome expected = run_verified(random.module, launch, Order::Backward);
    const std::uint64_t local_bytes = launch.arguments.back().size();
    gantry_facts facts{.known = GANTRY_FACT_LOCAL_SIZE | GANTRY_FACT_LOCAL_ARGUMENT_SIZES |
                                GANTRY_FACT_NO_ALIASING | GANTRY_FACT_ALIGNED_BUFFERS |
                                GANTRY_FACT_SMALL_BUFFERS,
                       .local_size = {launch.local[0], launch.local[1], launch.local[2]},
                       .local_argument_sizes = &local_bytes};
    if (launch.offset == Launch{}.offset) facts.known |= GANTRY_FACT_ZERO_OFFSET;
    for (const gantry_facts& known : {gantry_facts{}, facts}) {
      const Module prepared = prepare_kernel(random.module, kRandomKernelName, {.facts = known});
      const Outcome outcome = run_verified(prepared, launch, Order::Forward);
      EXPECT_TRUE(outcome.arguments == expected.arguments);
      EXPECT_FALSE(outcome.skipped_a_barrier);
    }
  });
}

TEST(RandomKernels, WriteOnlyWhatTheirManifestSays) {
  for_each_random_kernel([](const RandomKernel& random) {
    const Manifest manifest(random.module);
    const gantry_kernel_info& kernel = *manifest.get().kernels[0];
    const Outcome outcome = run_verified(random.module, random.launch, Order::Forward);
    for (std::uint32_t i = 0; i < kernel.parameter_count; ++i) {
      const bool may_write = (kernel.parameters[i]->access & GANTRY_ACCESS_WRITE) != 0;
      EXPECT_TRUE(may_write || outcome.arguments[i] == random.launch.arguments[i]) << i;
    }
  });
}

TEST(RandomKernels, SurviveTextAndBytes) {
  for_each_random_kernel([](const RandomKernel& random) {
    EXPECT_TRUE(deserialize(serialize(random.module)) == random.module);
    const std::string text = to_text(random.module, Locations::Show);
    const Module parsed = parse_text(text);
    verify(parsed);
    EXPECT_EQ(to_text(parsed, Locations::Show), text);
  });
}

}  // namespace
}  // namespace gantry::ir::testing
