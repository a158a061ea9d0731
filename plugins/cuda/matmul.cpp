#include "matmul.hpp"

#include <fmt/core.h>

#include "cublas.hpp"
#include "device.hpp"
#include "gantry/support/matrix_product.hpp"
#include "gantry/support/operands.hpp"
#include "memory.hpp"

namespace gantry::cuda {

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
  if (support::is_integer(product.dtype)) {
    throw Error(GANTRY_ERROR_UNSUPPORTED, fmt::format("it has no {}", name_of(product.dtype)));
  }
  Cublas::load();
  if (product.output_count() == 0) return;
  answer.call<Device, Queue>([product](Device& device, Queue& queue, const gantry_region* buffers) {
    if (product.k == 0) {
      const Context::Scope current(device.context());
      return queue.fill({sizeof(gantry_fill_command), /*pattern_size=*/1, {}, buffers[0]});
    }
    queue.cublas().multiply(product, address_of(buffers[0]), address_of(buffers[1]),
                            address_of(buffers[2]));
  });
}

}  // namespace gantry::cuda
