// Failed calls and lost devices. Each test has a process of its own, since loaders read their
// settings once, and a process holds one libcuda.
#include <dlfcn.h>
#include <gmock/gmock.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

#include "common/install_tree.hpp"
#include "common/required_backends.hpp"
#include "failing_new.hpp"
#include "gantry/gantry.hpp"
#include "scenario.hpp"

namespace gantry::test {
namespace {

// `file` is under lib/.
Saboteur& saboteur_in(const std::string& file) {
  void* const library = dlopen((install_tree() / "lib" / file).c_str(), RTLD_NOW);
  if (library == nullptr) throw std::runtime_error(dlerror());
  return *reinterpret_cast<Saboteur* (*)()>(dlsym(library, "gantry_test_saboteur"))();
}

Saboteur& saboteur_of_allocations_in(const char* library) {
  const Runtime loads_the_plugins;
  return host_memory_saboteur(library);
}

constexpr const char* kFakeCuda = "gantry-tests/cuda-driver/libcuda.so";

bool has_fake_cuda() { return exists(install_tree() / "lib" / kFakeCuda); }

Rig on_fake_cuda(Saboteur& saboteur) {
  return {.backend = "cuda",
          .saboteur = saboteur,
          .runs_kernels = false,
          .handles = {{"context"}, {"stream"}, "pointer"}};
}

template <typename Body>
[[noreturn]] void run_and_exit(const Body& body) {
  constexpr unsigned kSecondsBeforeHang = 300;
  alarm(kSecondsBeforeHang);
  try {
    body();
  } catch (const std::exception& error) {
    std::fputs(error.what(), stderr);
    std::exit(1);
  }
  std::exit(0);
}

template <typename Body>
void in_child(const Body& body) {
  EXPECT_EXIT(run_and_exit(body), testing::ExitedWithCode(0), "");
}

void add_to_variable(const char* name, const std::string& entry) {
  const char* const known = std::getenv(name);
  const std::string before = known != nullptr ? std::string(known) + ":" : "";
  setenv(name, (before + entry).c_str(), 1);
}

// A child runs its test from the start, and must not load a driver before its layer is set.
bool lacks(const std::string& backend) {
  return !testing::internal::InDeathTestChild() && !is_required(backend) &&
         !Runtime().is_usable(backend);
}

class Injection : public testing::Test {
 protected:
  Injection() { GTEST_FLAG_SET(death_test_style, "threadsafe"); }
};

TEST_F(Injection, IntoTheRuntimesOwnMemory) {
  in_child([] {
    const Rig rig{"cpu:threads=2", saboteur_of_allocations_in("/libgantry.so")};
    fail_each_call(rig);
    fail_each_call(rig, {kBundle});
  });
}

TEST_F(Injection, IntoTheMemoryOfJobs) {
  in_child([] {
    Rig rig{"cpu:threads=2", saboteur_of_allocations_in("/libgantry-jobs.so")};
    fail_each_call(rig, {kJob});
    rig.stride = 3;
    fail_each_call(rig, {kStreamedJob, kJobBundle});
  });
}

// Stages that reach LLVM are left out, since it cannot be unwound.
TEST_F(Injection, IntoTheMemoryOfPlugins) {
  in_child([] {
    fail_each_call({"cpu:threads=2", saboteur_of_allocations_in("/gantry-cpu.so")}, {kCopy});
    fail_each_call({"cpu:threads=2", saboteur_of_allocations_in("/gantry-library.so")},
                   {kOperation});
    fail_each_call({.backend = "cpu:threads=2",
                    .saboteur = saboteur_of_allocations_in("/gantry-passes.so"),
                    .stride = 7},
                   {kReplay});
  });
}

TEST_F(Injection, IntoHostMemoryOnCuda) {
  if (!has_fake_cuda()) GTEST_SKIP() << "there is no CUDA plugin";
  in_child([] {
    saboteur_in(kFakeCuda);  // Loads the fake driver.
    fail_each_call(on_fake_cuda(saboteur_of_allocations_in("/libgantry.so")),
                   {kInterop, kStagedTransfer});
    fail_each_call(on_fake_cuda(saboteur_of_allocations_in("/gantry-cuda.so")),
                   {kOpen, kCopy, kLaunch, kPrint, kReplay, kOperation, kInterop, kStagedTransfer});
  });
}

TEST_F(Injection, IntoThePluginsTables) {
  in_child([] {
    const std::string folder = "gantry-tests/faults";
    fail_each_call({"cpu:threads=2", saboteur_in(folder + "/wrapper.so"),
                    Config().set_plugin_dirs({install_tree() / "lib" / folder, "default"})});
  });
}

TEST_F(Injection, IntoCuda) {
  if (!has_fake_cuda()) GTEST_SKIP() << "there is no CUDA plugin";
  in_child([] {
    const Rig rig = on_fake_cuda(saboteur_in(kFakeCuda));
    fail_each_call(rig);
    fail_each_call(rig, {kInterop, kStagedTransfer});
    lose_device(rig, "restart the process");
  });
}

TEST_F(Injection, IntoOpenCl) {
  const std::string layer = "gantry-tests/faults/opencl-layer.layer";
  if (lacks("opencl")) GTEST_SKIP() << "there is no OpenCL device";
  in_child([&] {
    add_to_variable("OPENCL_LAYERS", install_tree() / "lib" / layer);
    const Rig rig{.backend = "opencl",
                  .saboteur = saboteur_in(layer),
                  .handles = {{"context", "device"}, {"queue"}, "memory"}};
    fail_each_call(rig);
    fail_each_call(rig, {kInterop});
    lose_device(rig, "remove it from the runtime and open it again");
  });
}

TEST_F(Injection, IntoVulkan) {
  if (lacks("vulkan")) GTEST_SKIP() << "there is no Vulkan device";
  in_child([] {
    add_to_variable("VK_ADD_LAYER_PATH", install_tree() / "lib/gantry-test-vulkan");
    add_to_variable("VK_INSTANCE_LAYERS", "VK_LAYER_GANTRY_disguise");
    constexpr unsigned kTransfersAndAddress = 0x20003;  // VkBufferUsageFlags.
    constexpr unsigned kAddress = 2;                    // VkMemoryAllocateFlags.
    const Rig rig{.backend = "vulkan",
                  .saboteur = saboteur_in("gantry-test-vulkan/libgantry-vulkan-disguise.so"),
                  .handles = {{"instance", "physical_device", "device", "features"},
                              {"queue", "queue_family", "queue_lock"},
                              "buffer",
                              {{"usage", kTransfersAndAddress}, {"memory_flags", kAddress}}}};
    fail_each_call(rig);
    fail_each_call(rig, {kInterop});
    lose_device(rig, "remove it from the runtime and open it again");
  });
}

}  // namespace
}  // namespace gantry::test
