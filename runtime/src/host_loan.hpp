// Something that the host has lent, and is told about when Gantry has done with it.
#pragma once

#include "gantry/c/native.h"

namespace gantry::core {

class HostLoan {
 public:
  HostLoan() = default;
  HostLoan(const HostLoan&) = delete;
  HostLoan& operator=(const HostLoan&) = delete;
  ~HostLoan() {
    if (release_.call != nullptr) release_.call(release_.user_data);
  }

  // Call it once nothing more can fail: a call that fails leaves the host's things with the host.
  void accept(gantry_release release) noexcept { release_ = release; }

 private:
  gantry_release release_{};
};

}  // namespace gantry::core
