// The fixture of the conformance suite, which runs each test once for every backend under test.
//
//   GANTRY_TEST_BACKENDS     Backend strings, such as "cpu:simd=false opencl:platform=1".
//                            The default is each installed backend, with its default options.
//   GANTRY_REQUIRE_BACKENDS  Backend names whose absence is a failure, not a reason to skip.
#pragma once

#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "common/required_backends.hpp"
#include "compare.hpp"
#include "gantry/gantry.hpp"
#include "guarded.hpp"

namespace gantry::conformance {

std::vector<std::string> backends_under_test();
using test::is_required;
// "cpu:simd=false" becomes "cpu_simd_false".
std::string backend_label(const testing::TestParamInfo<std::string>& backend);

// Tests share one runtime, and one device for each backend string. A test that changes a device's
// settings or counts its memory opens its own, as `Runtime{}.device(backend())`.
class BackendTest : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override;

  static const std::string& backend() { return GetParam(); }
  static const Runtime& runtime();
  const Device& device() const { return device_; }
  Stream stream() const { return device_.stream(); }

  // A kernel from a file in kernels/, which is built once for each backend string.
  Kernel kernel(const std::string& file, const std::string& name) const;

 private:
  Device device_;
};

}  // namespace gantry::conformance

// Declares the suite `Suite`, for use in TEST_P. Its fixture is BackendTest or derives from it.
#define GANTRY_CONFORMANCE_SUITE(Suite, Fixture)                                            \
  using Suite = Fixture; /* NOLINT(bugprone-macro-parentheses): it is a name. */            \
  INSTANTIATE_TEST_SUITE_P(, Suite,                                                         \
                           testing::ValuesIn(::gantry::conformance::backends_under_test()), \
                           ::gantry::conformance::backend_label)

#define GANTRY_SKIP_WITHOUT(feature) \
  if (!device().supports(feature)) GTEST_SKIP() << device().name() << " lacks " << name_of(feature)
