// Queues are CUDA streams, and marks are events.
#pragma once

#include <memory>
#include <span>

#include "context.hpp"
#include "cublas.hpp"
#include "cufft.hpp"
#include "gantry/error.hpp"
#include "translator.hpp"

namespace gantry::cuda {

class Mark {
 public:
  Mark(const Context& context, CUstream stream, bool timed);

  bool reached(bool wait) const;
  double seconds_since(const Mark& start) const;

 private:
  const Context& context_;
  Owned<CUevent> event_;
};

class Queue final : public Translator {
 public:
  explicit Queue(const Context& context);
  // Borrows a stream of the host's. Null is the legacy default stream.
  Queue(const Context& context, CUstream adopted);

  CUstream stream() const { return stream_; }
  // Runs `use`, which calls a library. That would tell of a GPU fault in its own words.
  template <typename Use>
  void with_library(const Use& use) const {
    try {
      use();
    } catch (const Error&) {
      finish();
      throw;
    }
  }
  // Made at first use, and bound to the stream.
  const Cublas& cublas() {
    if (!cublas_) cublas_ = std::make_unique<Cublas>(context_, stream_);
    return *cublas_;
  }
  Cufft& cufft() {
    if (!cufft_) cufft_ = std::make_unique<Cufft>(context_, stream_);
    return *cufft_;
  }

  void submit(std::span<const gantry_command> commands);
  void finish() const;
  std::unique_ptr<Mark> mark(bool timed) const {
    return std::make_unique<Mark>(context_, stream_, timed);
  }

 private:
  void issue(const CUDA_KERNEL_NODE_PARAMS& launch, bool may_start_early) override;
  void issue(const Copy& copy) override;
  void issue(const CUDA_MEMSET_NODE_PARAMS& fill) override;

  const Context& context_;
  const Driver& driver_;
  Owned<CUstream> created_;
  CUstream stream_ = nullptr;
  std::unique_ptr<Cublas> cublas_;
  std::unique_ptr<Cufft> cufft_;
};

}  // namespace gantry::cuda
