#include "vulkan_test.hpp"

#include <cstdlib>

#include "common/install_tree.hpp"
#include "common/required_backends.hpp"

namespace gantry::test {
namespace {

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

// The disguise goes nearest the driver, so that the validation layer sees what Gantry sees.
bool enable_disguise() {
  const std::string others = variable("VK_INSTANCE_LAYERS");
  const std::string layers = others + (others.empty() ? "" : ":") + "VK_LAYER_GANTRY_disguise";
  return setenv("VK_ADD_LAYER_PATH", (install_tree() / "lib/gantry-test-vulkan").c_str(), 1) == 0 &&
         setenv("VK_INSTANCE_LAYERS", layers.c_str(), 1) == 0;
}

}  // namespace

void VulkanTest::SetUp() {
  static const bool is_disguised = enable_disguise();
  ASSERT_TRUE(is_disguised);
  Disguise& state = disguise();
  state.is_discrete = state.lacks_doubles = state.lacks_addresses = state.is_lost = false;
  state.is_modest = state.ties_rounding = state.counts_nothing = false;
  state.early_timeouts = 0;
  if (!is_required("vulkan") && !Runtime().is_usable("vulkan"))
    GTEST_SKIP() << "there is no Vulkan device";
}

}  // namespace gantry::test
