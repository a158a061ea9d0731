#include "openblas/matmul.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <limits>
#include <memory>

#include "execution/device.hpp"
#include "gantry/support/matrix_product.hpp"
#include "gantry/support/operands.hpp"
#include "openblas/library.hpp"

namespace gantry::cpu {
namespace {

using support::MatrixProduct;

// As many of the threads as there is work for.
std::uint64_t callers_for(const MatrixProduct& product, std::uint64_t threads) {
  // OpenBLAS has buffers for a fixed number of callers, which is 50 in its smallest builds.
  constexpr std::uint64_t kMostCallers = 48;
  constexpr double kWorkOfOne = 1 << 19;
  constexpr std::uint64_t kCostOfReading = 4;
  const double work = static_cast<double>(product.output_count() + kCostOfReading * product.batch *
                                                                       (product.m + product.n)) *
                      static_cast<double>(product.k);
  return static_cast<std::uint64_t>(
      std::clamp(work / kWorkOfOne, 1.0, static_cast<double>(std::min(threads, kMostCallers))));
}

// A product as a kernel of the host's. Each work-group is one tile of some of the batch's outputs.
class TiledProduct {
 public:
  TiledProduct(const MatrixProduct& product, std::uint64_t threads)
      : product_(product), kernel_({.call = run_group, .user_data = this}, kInfo) {
    const std::uint64_t callers = callers_for(product, threads);
    const std::uint64_t shares = std::min(product.batch, callers);
    const std::uint64_t tiles = callers / shares;
    // Each tile packs its own rows and columns, so the squarest grid packs least.
    std::uint64_t down = 1;
    const auto perimeter = [&](std::uint64_t rows) {
      return product.m / rows + product.n / (tiles / rows);
    };
    for (std::uint64_t rows = 2; rows <= tiles; ++rows) {
      if (tiles % rows == 0 && perimeter(rows) <= perimeter(down)) down = rows;
    }
    constexpr std::uint64_t kGrain = 16;
    tile_rows_ = align_up(divide_up(product.m, down), kGrain);
    tile_columns_ = align_up(divide_up(product.n, tiles / down), kGrain);
    share_ = divide_up(product.batch, shares);
  }

  void enqueue(Queue& queue, const gantry_region* buffers) {
    const std::array<gantry_launch_argument, 3> arguments{
        {{buffers[0]}, {buffers[1]}, {buffers[2]}}};
    queue.launch({.struct_size = sizeof(gantry_launch_command),
                  .argument_count = arguments.size(),
                  .arguments = arguments.data(),
                  .kernel = &kernel_,
                  .range = {.dimensions = 3,
                            .local = {1, 1, 1},
                            .global = {divide_up(product_.n, tile_columns_),
                                       divide_up(product_.m, tile_rows_),
                                       divide_up(product_.batch, share_)}}});
  }

 private:
  static constexpr gantry_parameter kBuffer{sizeof(gantry_parameter), GANTRY_PARAMETER_GLOBAL};
  static constexpr std::array kParameters{&kBuffer, &kBuffer, &kBuffer};
  static constexpr gantry_kernel_info kInfo{.struct_size = sizeof(gantry_kernel_info),
                                            .name = "matmul",
                                            .parameter_count = kParameters.size(),
                                            .parameters = kParameters.data(),
                                            .uses_groups = true};

  static gantry_status run_group(void* self, void* const* operands, const gantry_work_group* group,
                                 const gantry_sink* error) {
    return sdk::guard(error, [&] { static_cast<TiledProduct*>(self)->run(operands, group->id); });
  }

  void run(void* const* operands, const std::uint64_t (&id)[3]) const {
    const auto& [dtype, batch, m, n, k, a_is_transposed, b_is_transposed, a_stride, b_stride,
                 tf32] = product_;
    const std::uint64_t column = id[0] * tile_columns_;
    const std::uint64_t row = id[1] * tile_rows_;
    const std::uint64_t first = id[2] * share_;
    const std::size_t size = size_of(dtype);
    const auto part = [&](int operand, std::uint64_t start, std::uint64_t pitch, bool is_transposed,
                          std::uint64_t stride) {
      return openblas::Matrix{
          static_cast<std::byte*>(operands[operand]) + (first * stride + start) * size,
          static_cast<int>(std::max<std::uint64_t>(pitch, 1)), is_transposed, stride * size};
    };
    openblas::multiply(
        dtype, std::min(share_, batch - first), static_cast<int>(std::min(tile_rows_, m - row)),
        static_cast<int>(std::min(tile_columns_, n - column)), static_cast<int>(k),
        part(0, row * n + column, n, false, m * n),
        part(1, row * (a_is_transposed ? 1 : k), product_.a_pitch(), a_is_transposed, a_stride),
        part(2, column * (b_is_transposed ? k : 1), product_.b_pitch(), b_is_transposed, b_stride));
  }

  MatrixProduct product_;
  Kernel kernel_;
  std::uint64_t tile_rows_;
  std::uint64_t tile_columns_;
  std::uint64_t share_;  // Of the batch.
};

void check_ability(const MatrixProduct& product) {
  if (is_integer(product.dtype) || product.dtype == GANTRY_DTYPE_FLOAT16) {
    throw Error(GANTRY_ERROR_UNSUPPORTED, fmt::format("it has no {}", name_of(product.dtype)));
  }
  if (std::max({product.m, product.n, product.k}) > std::numeric_limits<int>::max()) {
    throw Error(GANTRY_ERROR_UNSUPPORTED, "its sizes have only 32 bits");
  }
}

// Whether the portable version, which is as good as OpenBLAS at filling a processor's registers
// with real products, would win.
bool is_outrun(const MatrixProduct& product, const gantry_device_info& device) {
  constexpr double kTiny = 64 * 64;
  constexpr double kSmall = 128 * 128 * 128;
  constexpr std::uint64_t kNarrow = 16;
  constexpr std::uint32_t kManyThreads = 8;  // Here each would pack its own copy of the factors.
  const double work = static_cast<double>(product.m * product.n) * static_cast<double>(product.k);
  if (work <= kTiny) return true;
  if (support::is_complex(product.dtype) || std::min(product.m, product.n) < kNarrow) return false;
  if (work <= kSmall || device.compute_units >= kManyThreads) return true;
  return openblas::vector_bytes() < device.vector_bytes;
}

}  // namespace

sdk::OperationDescription Matmul::describe() {
  sdk::OperationDescription description = support::describe_matmul();
  description.version = "openblas";
  description.backend = "cpu";
  description.priority = 100;
  return description;
}

void Matmul::probe(const gantry_device_info& /*device*/) { openblas::load(); }

void Matmul::answer(const sdk::OperationRequest& request, sdk::Answer answer) {
  const auto product = MatrixProduct::from(request);
  check_ability(product);
  if (!request.is_last_resort && is_outrun(product, request.device)) {
    throw Error(GANTRY_ERROR_UNSUPPORTED, "the portable version is faster here");
  }
  openblas::load();
  if (product.output_count() == 0) return;
  answer.call<Device, Queue>(
      [tiled = std::make_shared<TiledProduct>(product, request.device.compute_units)](
          Device& /*device*/, Queue& queue, const gantry_region* buffers) {
        tiled->enqueue(queue, buffers);
      });
}

}  // namespace gantry::cpu
