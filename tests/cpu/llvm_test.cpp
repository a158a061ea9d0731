// Gantry's LLVM beside those of the host, Mesa and PoCL. Each test has a process of its own.
#include <dlfcn.h>
#include <gmock/gmock.h>

#include <csignal>
#include <cstdlib>

#include "common/expect_error.hpp"
#include "gantry/gantry.hpp"

namespace gantry::cpu {
namespace {

void expect_compiles_and_runs(const Device& device, int step) {
  const Kernel add =
      device
          .build("kernel void add(global int* x) { x[get_global_id(0)] += " + std::to_string(step) +
                 "; }")
          .kernel("add");
  const Buffer x = device.upload(std::vector<int>(100));
  device.stream().launch(add, {.global = {100}}, x);
  EXPECT_THAT(x.read<int>(), testing::Each(step)) << device.backend();
}

void use_backends(const Runtime& runtime, const std::vector<std::string>& backends, int step) {
  for (const std::string& backend : backends) {
    if (runtime.is_usable(backend)) expect_compiles_and_runs(runtime.device(backend), step);
  }
}

// The host's is of Gantry's own version, with its symbols open to all. What is not installed is
// left out.
void load_other_llvms() {
  for (const char* driver : {"libvulkan_lvp.so", "libpocl.so.2"}) dlopen(driver, RTLD_NOW);
  void* const llvm = dlopen(GANTRY_SHARED_LLVM, RTLD_NOW | RTLD_GLOBAL);
  if (llvm == nullptr) return;
  reinterpret_cast<void (*)()>(dlsym(llvm, "LLVMInitializeX86TargetInfo"))();
  const auto find = reinterpret_cast<void* (*)(const char*)>(dlsym(llvm, "LLVMGetTargetFromName"));
  EXPECT_NE(find("x86-64"), nullptr);
}

std::vector<sighandler_t> signal_handlers() {
  std::vector<sighandler_t> handlers;
  for (int signal = 1; signal < SIGRTMIN; ++signal) {
    struct sigaction action{};
    sigaction(signal, nullptr, &action);
    handlers.push_back(action.sa_handler);
  }
  return handlers;
}

void expect_success_in_new_process(void (*body)()) {
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  const auto run = [body] {
    body();
    std::exit(testing::Test::HasFailure() ? 1 : 0);
  };
  EXPECT_EXIT(run(), testing::ExitedWithCode(0), "");
}

TEST(Llvm, OthersMayBeLoadedFirst) {
  expect_success_in_new_process([] {
    load_other_llvms();
    use_backends(Runtime(), {"vulkan", "opencl", "cpu"}, 1);
  });
}

TEST(Llvm, OthersMayBeLoadedLater) {
  expect_success_in_new_process([] {
    const Runtime runtime;
    expect_compiles_and_runs(runtime.device("cpu"), 1);
    load_other_llvms();
    use_backends(runtime, {"opencl", "vulkan", "cpu"}, 2);
  });
}

TEST(Llvm, InstallsNoSignalHandler) {
  expect_success_in_new_process([] {
    const std::vector<sighandler_t> before = signal_handlers();
    const Device device = Runtime().device("cpu");
    expect_compiles_and_runs(device, 1);
    EXPECT_ERROR(COMPILE, "expected", device.build("kernel void broken("));
    EXPECT_EQ(signal_handlers(), before);
  });
}

}  // namespace
}  // namespace gantry::cpu
