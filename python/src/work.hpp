// Launches and operations, as streams and graphs alike take them.
#pragma once

#include <span>

#include "call.hpp"

namespace gantry::python {

using SizesLike = As<"gantry.hints.Sizes">;

// The keywords of a launch. Null is as None.
struct RangeArguments {
  nb::handle global_size{};
  nb::handle local_size{};
  nb::handle offset{};
  bool round_up = false;
};

// A launch in the C API's terms, valid while the call is.
class Launch {
 public:
  Launch(Call& call, const KernelObject& kernel, const RangeArguments& sizes,
         std::span<PyObject* const> values);
  Launch(const Launch&) = delete;
  Launch& operator=(const Launch&) = delete;

  // Calls gantry_stream_launch or gantry_graph_launch.
  template <typename Target, typename Function>
  void submit(Function function, Target* target, std::uint32_t more_flags = 0) const {
    check(unlocked([&] {
      return function(target, kernel_, &range_, flags_ | more_flags, arguments_.data(),
                      arguments_.size());
    }));
  }

 private:
  gantry_kernel* kernel_;
  gantry_range range_{};
  std::uint32_t flags_;
  std::array<gantry_argument, 16> few_;
  std::vector<gantry_argument> many_;
  std::span<gantry_argument> arguments_;
};

// `stream` is a Stream or None.
void launch(const KernelObject& kernel, nb::handle stream, const RangeArguments& sizes,
            std::span<PyObject* const> values);

// An operation in the C API's terms, valid while the call is.
class Run {
 public:
  Run(Call& call, DeviceObject& device, const std::string& name, const nb::args& operands,
      const nb::kwargs& options);

  // Calls gantry_stream_run or gantry_graph_run.
  template <typename Target, typename Function>
  void submit(Function function, Target* target) const {
    check(unlocked([&] {
      return function(target, name_.c_str(), operands_.data(), operands_.size(), settings_.data(),
                      settings_.size());
    }));
  }
  const DeviceObject::Operation& operation() const { return operation_; }
  // The output, or a tuple of several.
  nb::object outputs_among(const nb::args& operands) const;

 private:
  const std::string& name_;
  const DeviceObject::Operation& operation_;
  std::vector<gantry_array> operands_;
  OperationOptions options_;
  std::vector<gantry_operation_setting> settings_;
};

nb::object run(const DeviceRef& device, nb::handle stream, nb::handle name,
               const nb::args& operands, const nb::kwargs& options);

// An object with a method for each operation, which calls `target.run`.
As<"gantry.installed.Operations"> operations_of(DeviceObject& device, nb::handle target);

inline std::span<PyObject* const> items_of(const nb::tuple& tuple) {
  return {PySequence_Fast_ITEMS(tuple.ptr()), tuple.size()};
}

}  // namespace gantry::python
