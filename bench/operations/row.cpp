#include "row.hpp"

#include <numeric>

#include "gantry/names.hpp"
#include "gantry/support/scalar_type.hpp"

namespace gantry::bench::operations {
namespace {

// From 0 up to 1. SplitMix64's mixer, because a standard engine takes seconds for a large operand.
double random_fraction(std::uint64_t position) {
  std::uint64_t bits = (position + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return static_cast<double>(static_cast<std::int64_t>((bits ^ (bits >> 31)) >> 11)) * 0x1p-53;
}

}  // namespace

Data Data::output(gantry_dtype dtype, Shape shape) { return {dtype, std::move(shape), {}}; }

Data Data::random(gantry_dtype dtype, Shape shape, double lowest, double highest) {
  Data data = output(dtype, std::move(shape));
  data.bytes.resize(data.count() * size_of(dtype));
  support::with_scalar_type(dtype, [&]<typename T>(T) {
    T* values = reinterpret_cast<T*>(data.bytes.data());
    const std::size_t count = data.bytes.size() / sizeof(T);
#pragma omp parallel for
    for (std::size_t i = 0; i < count; ++i) {
      values[i] = static_cast<T>(lowest + (highest - lowest) * random_fraction(i));
    }
  });
  return data;
}

std::uint64_t Data::count() const {
  return std::accumulate(shape.begin(), shape.end(), std::uint64_t{1}, std::multiplies{});
}

Peer host_peer(std::string name, std::function<void(const Addresses&)> run) {
  return {std::move(name), [run = std::move(run)](const Addresses& addresses) {
            return [run, addresses] { run(addresses); };
          }};
}

Peer copy_peer() { return {.name = "copy"}; }

}  // namespace gantry::bench::operations
