// A device's CUDA context, which is current only while Gantry calls the driver.
#pragma once

#include "driver.hpp"

namespace gantry::cuda {

class Context {
 public:
  // Retains the primary context, which the host may share. It is never reset or reconfigured.
  Context(const Driver& driver, CUdevice device);
  // Borrows a context of the host's, which must outlive this.
  Context(const Driver& driver, CUcontext adopted);
  ~Context();
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  const Driver& driver() const { return driver_; }
  CUcontext handle() const { return handle_; }
  CUdevice device() const { return device_; }
  int attribute(CUdevice_attribute which) const { return driver_.attribute(device_, which); }

  // Makes the context current on this thread, and then puts back whichever was.
  class Scope {
   public:
    explicit Scope(const Context& context);
    ~Scope();
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;

    const Driver* operator->() const { return &driver_; }

   private:
    const Driver& driver_;
    bool pushed_ = false;
  };

  // Calls the driver's `function` to give `handle` back. If that fails, after a fault or at exit,
  // the driver has already taken it.
  template <typename Handle>
  void release(CUresult (*function)(Handle), Handle handle) const noexcept {
    if (driver_.cuCtxPushCurrent(handle_) != CUDA_SUCCESS) return;
    function(handle);
    CUcontext popped = nullptr;
    driver_.cuCtxPopCurrent(&popped);
  }

 private:
  Driver driver_;
  CUdevice device_ = 0;
  CUcontext handle_ = nullptr;
  bool is_retained_ = false;
};

// Owns a handle that the driver made in a context.
template <typename Handle>
class Owned {
 public:
  using Release = CUresult (*)(Handle);

  Owned(const Context& context, Release release) : context_(context), release_(release) {}
  ~Owned() {
    if (handle_ != Handle{}) context_.release(release_, handle_);
  }
  Owned(const Owned&) = delete;
  Owned& operator=(const Owned&) = delete;

  Handle get() const { return handle_; }
  Handle* out() { return &handle_; }  // For the call that makes it.

 private:
  const Context& context_;
  Release release_;
  Handle handle_{};
};

}  // namespace gantry::cuda
