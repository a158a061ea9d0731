// A manifest that does not describe its IR, as a damaged bundle or a faulty pass may give.
#include <gmock/gmock.h>

#include <string>

#include "common/expect_error.hpp"
#include "common/install_tree.hpp"
#include "gantry/gantry.hpp"

namespace gantry::cpu {
namespace {

TEST(CpuManifest, MustDescribeItsIr) {
  const auto libraries = test::install_tree() / "lib";
  const Device device =
      Runtime(Config().set_plugin_dirs({libraries / "gantry", libraries / "gantry-tests/cpu"}))
          .device("cpu");
  const Buffer x = device.upload(std::vector<int>(4));
  // misdescribe.cpp goes by the name.
  const auto run = [&](const std::string& name, const auto&... arguments) {
    const Program program = device.build("kernel void " + name + R"((global int* x, global int* y) {
      x[get_global_id(0)] = get_local_id(0);
    })");
    device.stream()
        .launch(program.kernel(name), {.global = {4}, .local = {2}}, arguments...)
        .wait();
  };
  EXPECT_ERROR(INVALID_ARGUMENT, "the manifest of kernel 'no_groups' does not describe its IR",
               run("no_groups", x, x));
  EXPECT_ERROR(INVALID_ARGUMENT, "does not describe its IR", run("one_fewer", x));
  EXPECT_ERROR(INVALID_ARGUMENT, "does not describe its IR", run("one_more", x, x, x));
  EXPECT_ERROR(INVALID_ARGUMENT, "does not describe its IR", run("other_kind", x, x));
  EXPECT_ERROR(INVALID_ARGUMENT, "does not describe its IR", run("other_size", x, x));
  run("unspoilt", x, x);
  EXPECT_THAT(x.read<int>(), testing::ElementsAre(0, 1, 0, 1));
}

}  // namespace
}  // namespace gantry::cpu
