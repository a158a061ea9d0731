#include "matmul.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "cublas.hpp"
#include "device.hpp"
#include "gantry/support/matrix_product.hpp"
#include "gantry/support/operands.hpp"
#include "memory.hpp"

namespace gantry::cuda {
namespace {

// cuBLAS pads small matrices out to its tiles, and a call of it takes as long as two launches.
bool is_outrun(const support::MatrixProduct& product) {
  constexpr double kLittleWork = 128 * 128 * 128;
  const std::uint64_t width = std::max(product.n, product.k);
  const double work = static_cast<double>(product.output_count()) * static_cast<double>(product.k);
  if (width <= 4 || (work <= kLittleWork && !support::is_complex(product.dtype))) return true;
  return product.dtype == GANTRY_DTYPE_FLOAT32 && std::max(product.m, width) <= 32;
}

}  // namespace

sdk::OperationDescription Matmul::describe() {
  sdk::OperationDescription description = support::describe_matmul();
  description.version = "cublas";
  description.backend = "cuda";
  description.priority = 100;
  return description;
}

void Matmul::probe(const gantry_device_info& /*device*/) { Cublas::load(); }

void Matmul::answer(const sdk::OperationRequest& request, sdk::Answer answer) {
  const auto product = support::MatrixProduct::from(request);
  if (is_integer(product.dtype)) {
    throw Error(GANTRY_ERROR_UNSUPPORTED, fmt::format("it has no {}", name_of(product.dtype)));
  }
  if (!request.is_last_resort && is_outrun(product)) {
    throw Error(GANTRY_ERROR_UNSUPPORTED, "the portable version is faster here");
  }
  Cublas::load();
  if (product.output_count() == 0) return;
  answer.call<Device, Queue>([product](Device& device, Queue& queue, const gantry_region* buffers) {
    if (product.k == 0) {
      const Context::Scope current(device.context());
      return queue.fill({sizeof(gantry_fill_command), /*pattern_size=*/1, {}, buffers[0]});
    }
    const auto operand = [&](int i) {
      return aligned_address_of(buffers[i], size_of(product.dtype), "matmul");
    };
    const std::array at{operand(0), operand(1), operand(2)};
    queue.with_library([&] { queue.cublas().multiply(product, at[0], at[1], at[2]); });
  });
}

}  // namespace gantry::cuda
