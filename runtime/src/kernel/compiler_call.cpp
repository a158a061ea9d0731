#include "kernel/compiler_call.hpp"

#include <pthread.h>

#include <cfenv>
#include <system_error>

#include "device/process.hpp"
#include "journal/log.hpp"

namespace gantry::core {
namespace {

thread_local bool is_on_large_stack = false;

}  // namespace

void on_large_stack(const std::function<void()>& work) {
  // A plugin's answer may need a compile, which must share the ForkDelay of the call.
  if (is_on_large_stack) return work();
  constexpr std::size_t kStackSize = std::size_t{32} << 20;
  struct Call {
    const std::function<void()>& work;
    LogDeferral deferral{};
    DeferredFailure failure{};
  } call{work};
  const auto run = [](void* argument) -> void* {
    auto& self = *static_cast<Call*>(argument);
    is_on_large_stack = true;
    std::fesetenv(FE_DFL_ENV);
    self.deferral.serve_this_thread();
    self.failure.catch_from(self.work);
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, kStackSize);
  pthread_t thread{};
  const int status = pthread_create(&thread, &attributes, run, &call);
  pthread_attr_destroy(&attributes);
  if (status != 0) {
    throw Error(GANTRY_ERROR_OUT_OF_MEMORY,
                "cannot start a thread to compile on: " + std::generic_category().message(status));
  }
  pthread_join(thread, nullptr);
  call.failure.rethrow();
}

void in_compiler(const std::function<void()>& work) {
  on_large_stack([&] {
    const process::ForkDelay delay;
    work();
  });
}

}  // namespace gantry::core
