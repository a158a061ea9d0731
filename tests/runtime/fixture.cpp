#include "fixture.hpp"

#include <bit>

#include "common/install_tree.hpp"

namespace gantry::test {

gantry_parameter value(const char* type, const char* name, gantry_dtype dtype,
                       std::uint32_t width) {
  const auto size = static_cast<std::uint32_t>(size_of(dtype)) * std::bit_ceil(width);
  return {sizeof(gantry_parameter), GANTRY_PARAMETER_VALUE, name, type, dtype, width, size, size};
}

gantry_parameter pointer(const char* type, const char* name, gantry_dtype dtype,
                         std::uint32_t width) {
  gantry_parameter parameter = value(type, name, dtype, width);
  parameter.kind = GANTRY_PARAMETER_GLOBAL;
  parameter.access =
      std::string_view(type).starts_with("const") ? GANTRY_ACCESS_READ : GANTRY_ACCESS_WRITE;
  return parameter;
}

gantry_parameter local(const char* name) {
  gantry_parameter parameter = value("local float*", name, GANTRY_DTYPE_FLOAT32);
  parameter.kind = GANTRY_PARAMETER_LOCAL;
  return parameter;
}

gantry_parameter hidden(gantry_hidden what, std::uint32_t index) {
  gantry_parameter parameter =
      (what == GANTRY_HIDDEN_REPORT ? pointer : value)("", "", GANTRY_DTYPE_UINT64, 1);
  parameter.hidden = what;
  parameter.hidden_index = index;
  return parameter;
}

Config mock_config() {
  return Config().set_use_environment(false).set_plugin_dirs(
      {install_tree() / "lib/gantry-tests/runtime"});
}

MockTest::MockTest()
    : control(const_cast<mock::Control&>(
          runtime.extension<mock::Control>("mock", mock::kControlName))) {
  script = {.manifest = &manifest_,
            .on_launch = [this](const mock::Launch& seen) { launches.push_back(seen); }};
  control.translations = control.answers = 0;
}

MockTest::~MockTest() {
  floats = {};
  stream = {};
  device = {};
  runtime = Runtime::take(nullptr);
  EXPECT_EQ(control.live.total(), 0);
}

void MockTest::declare(std::vector<gantry_parameter> parameters) {
  parameters_ = std::move(parameters);
  pointers_.clear();
  for (const gantry_parameter& parameter : parameters_) pointers_.push_back(&parameter);
  info.parameter_count = static_cast<std::uint32_t>(pointers_.size());
  info.parameters = pointers_.data();
}

Kernel MockTest::kernel(std::vector<gantry_parameter> parameters) {
  declare(std::move(parameters));
  return device.build("", {.language = "mock"}).kernel("k");
}

}  // namespace gantry::test
