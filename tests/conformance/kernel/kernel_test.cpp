#include "kernel/kernel_test.hpp"

#include <fmt/format.h>

#include <cmath>
#include <random>

namespace gantry::conformance {

Words random_words(std::size_t count, std::uint32_t seed) {
  std::mt19937 engine(seed);
  return tabulate<std::uint32_t>(count, [&](std::size_t) { return engine(); });
}

void GuardedArguments::add_buffer(gantry_dtype dtype, std::span<const std::byte> initial,
                                  void* result) {
  buffers_.push_back({GuardedBuffer(device_, dtype, initial), initial, result});
  arguments_.add(buffers_.back().device.buffer());
}

void GuardedArguments::run(const Kernel& kernel, const Range& range) const {
  device_.stream().launch(kernel, range, arguments_).wait();
  for (const auto& [buffer, initial, result] : buffers_) {
    if (result != nullptr) {
      buffer.read({static_cast<std::byte*>(result), initial.size()});
    } else {
      EXPECT_TRUE(same(buffer.read<std::byte>(), {initial.begin(), initial.end()}))
          << kernel.name() << " changed an input";
    }
  }
}

testing::AssertionResult table_matches(const std::vector<Exact>& table, Distance distance,
                                       const std::vector<Column>& columns) {
  return check_each(table.size(), [&](std::size_t index) -> std::string {
    const auto& [inputs, results] = columns[index % columns.size()];
    const auto& [name, exact, tolerance] = results.at(index / columns.size());
    const Exact actual = table[index];
    if (!exact) return "";
    const double ulps = distance(actual, *exact);
    if (ulps <= tolerance.ulps || std::abs(actual - *exact) < tolerance.absolute) return "";
    return fmt::format("{} of ({:.20g}) is {:.20g}, not {:.20g}: {:.3g} ULP off", name,
                       fmt::join(inputs, ", "), actual, *exact, ulps);
  });
}

}  // namespace gantry::conformance
