// A translated program on one device, and its kernels. It holds no reference to the device, so the
// device's own caches can keep it.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <string_view>

#include "gantry/c/native.h"
#include "host_loan.hpp"
#include "kernel/translate.hpp"
#include "kernel/variants.hpp"
#include "launch/last_launch.hpp"
#include "memory/usage.hpp"

namespace gantry::core {

struct KernelCode {
  KernelCode(const Driver& on, Resource& of, std::shared_ptr<const gantry_kernel_info> full,
             const gantry_kernel_info& as_seen, Variants::Load load);

  const Driver& driver;
  Resource& module;
  const std::shared_ptr<const gantry_kernel_info> info;
  const gantry_kernel_info& visible;
  std::uint32_t useful_facts = 0;
  // The largest group that Gantry chooses. It falls when a variant turns out to need that.
  std::atomic<std::uint32_t> group_limit;
  Variants variants;
  LastLaunch last_launch;
};

class Module : public Resource {
 public:
  Module(const Driver& driver, Translation translation);
  // A module whose one kernel is a function of the host's.
  Module(const Driver& driver, const gantry_kernel_info& info, gantry_host_function function);

  const gantry_manifest& manifest() const { return translation_.program.manifest->visible(); }
  const std::vector<std::string>& warnings() const { return translation_.program.warnings; }
  const Translation& translation() const { return translation_; }
  HostLoan& loan() { return loan_; }
  // Throws if there is none of that name, or if the device lacks a feature that it needs.
  KernelCode& kernel(std::string_view name);

 private:
  KernelCode& add_kernel(std::uint32_t index, const Variants::Load& load);
  gantry_loaded_kernel load_kernel(std::uint32_t index, const gantry_facts& facts) const;

  const Driver& driver_;
  Translation translation_;
  HostLoan loan_;
  std::map<std::string_view, KernelCode> kernels_;
};

inline const Module& module_of(const KernelCode& kernel) {
  return static_cast<const Module&>(kernel.module);
}

}  // namespace gantry::core
