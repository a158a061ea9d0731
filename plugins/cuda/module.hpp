// A cubin or PTX, loaded into a context.
#pragma once

#include <string>

#include "context.hpp"

namespace gantry::cuda {

class Module {
 public:
  // Throws GANTRY_ERROR_COMPILE, with the driver's messages, if the code is at fault.
  Module(const Context& context, const std::string& code);

  const Context& context() const { return context_; }
  CUmodule handle() const { return handle_.get(); }

 private:
  const Context& context_;
  Owned<CUmodule> handle_;
};

}  // namespace gantry::cuda
