#include "cuda.hpp"

#include <string>

#include "gantry/support/shared_library.hpp"

namespace gantry::python::cuda {
namespace {

// The few functions that are needed, declared here so that the module builds without the toolkit.
struct Driver {
  Driver() {
    const support::SharedLibrary library("libcuda.so.1", "the CUDA driver");
    library.resolve(push_context, "cuCtxPushCurrent_v2");
    library.resolve(pop_context, "cuCtxPopCurrent_v2");
    library.resolve(synchronize_context, "cuCtxSynchronize");
    library.resolve(create_event, "cuEventCreate");
    library.resolve(record_event, "cuEventRecord");
    library.resolve(destroy_event, "cuEventDestroy_v2");
    library.resolve(wait_for_event, "cuStreamWaitEvent");
  }

  int (*push_context)(void* context) = nullptr;
  int (*pop_context)(void** context) = nullptr;
  int (*synchronize_context)() = nullptr;
  int (*create_event)(void** event, unsigned flags) = nullptr;
  int (*record_event)(void* event, void* stream) = nullptr;
  int (*destroy_event)(void* event) = nullptr;
  int (*wait_for_event)(void* stream, void* event, unsigned flags) = nullptr;
};

const Driver& driver() {
  static const Driver loaded;
  return loaded;
}

void check_result(int result) {
  if (result == 0) return;
  throw Error(
      GANTRY_ERROR_DEVICE,
      "cannot order another library's stream after Gantry's: CUDA error " + std::to_string(result));
}

class CurrentContext {
 public:
  explicit CurrentContext(const Device& device) {
    void* const context = device.native<void*>("context");
    check_result(driver().push_context(context));
  }
  CurrentContext(const CurrentContext&) = delete;
  CurrentContext& operator=(const CurrentContext&) = delete;
  ~CurrentContext() {
    void* popped = nullptr;
    driver().pop_context(&popped);
  }
};

}  // namespace

std::uint64_t stream_number(const Stream& stream) {
  return std::max(stream.native("stream"), kLegacyStream);
}

void hold_until_done(std::uint64_t other, const Stream& stream) {
  constexpr unsigned kUntimed = 2;
  const std::uint64_t own = stream_number(stream);
  if (own == other) return;
  const CurrentContext current(stream.device());
  void* made = nullptr;
  check_result(driver().create_event(&made, kUntimed));
  const std::unique_ptr<void, int (*)(void*)> event(made, driver().destroy_event);
  check_result(driver().record_event(made, from_native<void*>(own)));
  check_result(driver().wait_for_event(from_native<void*>(other), made, 0));
}

void finish_all_work(const Device& device) noexcept {
  try {
    const CurrentContext current(device);
    driver().synchronize_context();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): a lost context does no work.
  }
}

}  // namespace gantry::python::cuda
