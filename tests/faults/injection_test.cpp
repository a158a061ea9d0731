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
  in_child([] { fail_each_call({"cpu:threads=2", host_memory_saboteur()}); });
}

TEST_F(Injection, IntoThePluginsTables) {
  in_child([] {
    const std::string folder = "gantry-tests/faults";
    fail_each_call({"cpu:threads=2", saboteur_in(folder + "/wrapper.so"),
                    Config().set_plugin_dirs({install_tree() / "lib" / folder, "default"})});
  });
}

TEST_F(Injection, IntoCuda) {
  const std::string fake = "gantry-tests/cuda-driver/libcuda.so";
  if (!exists(install_tree() / "lib" / fake)) GTEST_SKIP() << "there is no CUDA plugin";
  in_child([&] {
    const Rig rig{.backend = "cuda", .saboteur = saboteur_in(fake), .runs_kernels = false};
    fail_each_call(rig);
    lose_device(rig, "restart the process");
  });
}

TEST_F(Injection, IntoOpenCl) {
  const std::string layer = "gantry-tests/faults/opencl-layer.layer";
  if (lacks("opencl")) GTEST_SKIP() << "there is no OpenCL device";
  in_child([&] {
    add_to_variable("OPENCL_LAYERS", install_tree() / "lib" / layer);
    const Rig rig{"opencl", saboteur_in(layer)};
    fail_each_call(rig);
    lose_device(rig, "remove it from the runtime and open it again");
  });
}

TEST_F(Injection, IntoVulkan) {
  if (lacks("vulkan")) GTEST_SKIP() << "there is no Vulkan device";
  in_child([] {
    add_to_variable("VK_ADD_LAYER_PATH", install_tree() / "lib/gantry-test-vulkan");
    add_to_variable("VK_INSTANCE_LAYERS", "VK_LAYER_GANTRY_disguise");
    const Rig rig{"vulkan", saboteur_in("gantry-test-vulkan/libgantry-vulkan-disguise.so")};
    fail_each_call(rig);
    lose_device(rig, "remove it from the runtime and open it again");
  });
}

}  // namespace
}  // namespace gantry::test
