// The floating-point environment that kernels run in.
#pragma once

#include <xmmintrin.h>

namespace gantry::cpu {

// The host's threads, and those that they start, may round differently, flush denormals, or trap on
// the invalid operations that inactive lanes make. Kernels use no x87 state, which is slow to save.
class KernelFloatEnvironment {
 public:
  KernelFloatEnvironment() : saved_(_mm_getcsr()) {
    if ((saved_ & ~_MM_EXCEPT_MASK) != _MM_MASK_MASK) _mm_setcsr(_MM_MASK_MASK);
  }
  ~KernelFloatEnvironment() {
    if (_mm_getcsr() != saved_) _mm_setcsr(saved_);
  }
  KernelFloatEnvironment(const KernelFloatEnvironment&) = delete;
  KernelFloatEnvironment& operator=(const KernelFloatEnvironment&) = delete;

 private:
  unsigned saved_;
};

}  // namespace gantry::cpu
