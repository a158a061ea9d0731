#include "versions.hpp"

#include <omp.h>

#include <memory>

#include "fourier_peers.hpp"
#include "gantry/job.hpp"
#include "loops.hpp"
#include "runners/nvidia.hpp"
#include "source.hpp"

namespace gantry::bench::oct {
namespace {

template <typename T = void>
T* address_of(const Buffer& buffer) {
  const auto [pointer, offset] = buffer.native<std::byte*>("pointer");
  return reinterpret_cast<T*>(pointer + offset);
}

// Each thread takes one line at a time through all three steps, so that it stays in the cache.
Task around_fftw(const Chain& chain, const Device& device, const Buffer& raw, const Buffer& image) {
  const std::size_t length = chain.length();
  const Buffer positions = device.upload(chain.positions());
  const Buffer factors = device.upload(chain.factors());
  const Buffer scratch = device.allocate<float>(4 * length * omp_get_max_threads());
  auto* const first = address_of<float>(scratch);
  const PlannedFourier transform =
      plan_fftw({1, length, Fourier::Kind::Inverse}, first + 2 * length, first, 1);
  return [=, &chain] {
    const auto* const counts = address_of<std::uint16_t>(raw);
    const auto* const at = address_of<float>(positions);
    const auto* const by = address_of<float>(factors);
    auto* const values = address_of<float>(image);
    auto* const all_scratch = address_of<float>(scratch);
    const float bias = chain.bias();
#pragma omp parallel for schedule(static)
    for (std::size_t line = 0; line < chain.lines(); ++line) {
      float* const points = all_scratch + 4 * length * omp_get_thread_num();
      float* const bins = points + 2 * length;
      prepare_line(points, counts + line * length, at, by, static_cast<int>(length));
      transform(bins, points);
      finish_line(values + line * chain.depth(), bins, static_cast<int>(chain.depth()),
                  Chain::gain(), bias);
    }
  };
}

Task around_cufft(const Chain& chain, const Device& device, const Buffer& raw,
                  const Buffer& image) {
  constexpr std::uint64_t kBlock = 128;
  const support::SharedLibrary driver("libcuda.so.1", "the NVIDIA driver");
  find_function<int(void*)>(driver, "cuCtxSetCurrent")(device.native<void*>("context"));
  const Stream stream = device.stream();
  const PlannedFourier transform = plan_cufft(
      {chain.lines(), chain.length(), Fourier::Kind::Inverse}, stream.native<void*>("stream"));
  const Program program =
      device.build_file(program_folder() + "../share/gantry/bench-oct/around_cufft.cu");
  const Kernel prepare = program.kernel("prepare");
  const Kernel finish = program.kernel("finish");
  const Buffer positions = device.upload(chain.positions());
  const Buffer factors = device.upload(chain.factors());
  const Buffer points = device.allocate<std::complex<float>>(raw.size());
  const Range range{.global = {chain.lines() * kBlock}, .local = {kBlock}};
  const auto length = static_cast<int>(chain.length());
  return [=, at = address_of(points), bias = chain.bias()] {
    stream.launch(prepare, range, points, raw, positions, factors, length);
    transform(at, at);
    stream.launch(finish, range, image, points, length, Chain::gain(), bias);
  };
}

// It starts as NaN, which no check passes.
Buffer new_image(const Chain& chain, const Device& device) {
  Buffer image = device.allocate<float>(chain.lines() * chain.depth());
  device.stream().fill(image, std::numeric_limits<float>::quiet_NaN()).wait();
  return image;
}

}  // namespace

Version example_job(const Chain& chain, const Device& device, bool fuse) {
  const auto job =
      std::make_shared<Job>(device, program_folder() + "../share/gantry/examples/oct/oct.yaml",
                            JobOptions{.params = chain.params(), .fuse = fuse});
  const Stream stream = device.stream();
  const Buffer image = new_image(chain, device);
  const std::vector<Binding> bindings{
      {"raw", device.upload(chain.frame()), {chain.lines(), chain.length()}}, {"image", image}};
  return {[=] { job->run(stream, bindings); }, stream, image};
}

Version by_hand(const Chain& chain, const Device& device) {
  const Buffer image = new_image(chain, device);
  const auto around = device.backend() == "cuda" ? around_cufft : around_fftw;
  return {around(chain, device, device.upload(chain.frame()), image), device.stream(), image};
}

}  // namespace gantry::bench::oct
