// Random OpenCL C must give an OpenCL driver's results on every backend. docs/testing.md lists the
// variables that ask for a longer search.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <cstdlib>
#include <thread>

#include "common/scratch.hpp"
#include "search.hpp"

namespace gantry::random {
namespace {

std::string variable(const char* name, const std::string& fallback) {
  const char* const value = std::getenv(name);
  return value != nullptr ? value : fallback;
}

// "7" or "0-9999".
Seeds parse_seeds(const std::string& text) {
  return {std::stoull(text), std::stoull(text.substr(text.find('-') + 1)) + 1};
}

SearchOptions options_from_environment() {
  const std::string cores = std::to_string(std::thread::hardware_concurrency());
  return {.seeds = parse_seeds(variable("GANTRY_RANDOM_SEEDS", "0-47")),
          .seconds = std::stod(variable("GANTRY_RANDOM_SECONDS", "inf")),
          .driver = variable("GANTRY_RANDOM_DRIVER", ""),
          .workers = static_cast<unsigned>(std::stoul(variable("GANTRY_RANDOM_WORKERS", cores))),
          .folder = variable("GANTRY_RANDOM_FOLDER", "random-kernel-findings")};
}

// No kernel is run twice, so caches would only fill the disk; and each core has a worker already.
void configure_drivers(const test::ScratchFolder& scratch) {
  setenv("POCL_CACHE_DIR", scratch.path().c_str(), 1);
  for (const char* name : {"POCL_CPU_MAX_CU_COUNT", "POCL_MAX_PTHREAD_COUNT", "LP_NUM_THREADS",
                           "CUDA_CACHE_DISABLE"}) {
    setenv(name, "1", 1);
  }
  setenv("MESA_SHADER_CACHE_DISABLE", "true", 1);
  setenv("__GL_SHADER_DISK_CACHE", "0", 1);
}

void print(const std::vector<Tally>& tallies) {
  fmt::print("{:<46}{:>9}{:>9}{:>12}{:>9}{:>9}{:>16}\n", "", "agreed", "disputed", "miscompiled",
             "differed", "failed", "CPU ms/kernel");
  for (const Tally& tally : tallies) {
    const unsigned total =
        tally.agreed + tally.disputed + tally.miscompiled + tally.differed + tally.failed;
    if (total == 0) continue;
    fmt::print("{:<46}{:>9}{:>9}{:>12}{:>9}{:>9}{:>16.0f}\n", tally.name, tally.agreed,
               tally.disputed, tally.miscompiled, tally.differed, tally.failed,
               1000 * tally.cpu_seconds / total);
  }
}

TEST(RandomKernels, GiveTheDriversResults) {
  const SearchOptions options = options_from_environment();
  const test::ScratchFolder scratch;
  configure_drivers(scratch);
  const std::vector<Tally> tallies = search(options);
  if (std::ranges::count(tallies, Role::Driver, &Tally::role) == 0)
    GTEST_SKIP() << "no OpenCL driver";
  print(tallies);
  for (const Tally& tally : tallies) {
    if (tally.role != Role::Backend) continue;
    EXPECT_GT(tally.agreed + tally.disputed, 0) << tally.name;
    EXPECT_EQ(tally.differed + tally.failed, 0) << tally.name << ": see " << options.folder;
  }
}

TEST(RandomKernels, AreTheSameAloneAsInTheirBatch) {
  const RandomProgram batch = generate_program({kBatchSize, 2 * kBatchSize});
  const RandomProgram alone = generate_program({kBatchSize + 1, kBatchSize + 2});
  EXPECT_EQ(alone.launch.input, batch.launch.input);
  const std::string& source = alone.source;
  const std::size_t start = source.find('\n', source.find("#define ARGUMENTS")) + 1;
  EXPECT_THAT(batch.source,
              testing::HasSubstr(source.substr(start, source.find("\nkernel void") - start)));
}

TEST(RandomKernels, CoverTheLanguage) {
  std::string all;
  for (std::uint64_t seed = 0; seed < 100; ++seed) all += generate_program({seed, seed + 1}).source;
  for (const char* part :
       {"break;", "continue;", "switch", "do {", "barrier(", "helper", "union", "packed", "atomic_",
        "vstore", "shuffle", "uchar*", "constant ", "double", "ushort3", "long", "_sat_rt"}) {
    EXPECT_NE(all.find(part), std::string::npos) << part;
  }
}

}  // namespace
}  // namespace gantry::random
