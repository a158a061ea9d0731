#include "context.hpp"

namespace gantry::cuda {

Context::Context(const Driver& driver, CUdevice device) : driver_(driver), device_(device) {
  driver_.check(driver_.cuDevicePrimaryCtxRetain(&handle_, device_), "open the device");
  is_retained_ = true;
}

Context::Context(const Driver& driver, CUcontext adopted) : driver_(driver), handle_(adopted) {
  const Scope cuda(*this);
  cuda->check(cuda->cuCtxGetDevice(&device_), "find the context's device");
}

Context::~Context() {
  if (is_retained_) driver_.cuDevicePrimaryCtxRelease(device_);
}

Context::Scope::Scope(const Context& context) : driver_(context.driver_) {
  CUcontext current = nullptr;
  driver_.check(driver_.cuCtxGetCurrent(&current), "read the current context");
  if (current == context.handle_) return;
  driver_.check(driver_.cuCtxPushCurrent(context.handle_), "make its context current");
  pushed_ = true;
}

Context::Scope::~Scope() {
  CUcontext popped = nullptr;
  if (pushed_) driver_.cuCtxPopCurrent(&popped);
}

}  // namespace gantry::cuda
