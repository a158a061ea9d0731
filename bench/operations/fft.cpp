// fft, against FFTW and cuFFT.
#include <fmt/core.h>
#include <omp.h>

#include <cstring>

#include "fourier_peers.hpp"
#include "gantry/names.hpp"
#include "row.hpp"

namespace gantry::bench::operations {
namespace {

using Kind = Fourier::Kind;

// With fewer points than this, FFTW is faster on one thread.
constexpr std::uint64_t kThreadedPoints = 30'000;

Peer fftw_peer(const Fourier& what, std::size_t in_bytes) {
  return {"FFTW", [=](const Addresses& at) {
            const bool is_threaded = what.outer * what.length * what.inner >= kThreadedPoints;
            const std::vector kept(at.at<std::byte>(1), at.at<std::byte>(1) + in_bytes);
            const PlannedFourier plan = plan_fftw(what, at.operands[0], at.operands[1],
                                                  is_threaded ? omp_get_max_threads() : 1);
            std::memcpy(at.operands[1], kept.data(), in_bytes);
            return [=] { plan(at.operands[0], at.operands[1]); };
          }};
}

Peer cufft_peer(const Fourier& what) {
  return {"cuFFT", [=](const Addresses& at) {
            return [at, plan = plan_cufft(what, at.cuda_stream)] {
              plan(at.operands[0], at.operands[1]);
            };
          }};
}

// cuFFT's results are undefined unless the first and last bins of a half spectrum are real.
void make_ends_real(Data& spectrum) {
  const std::size_t part = size_of(spectrum.dtype) / 2;
  const std::size_t line = 2 * part * spectrum.shape[1];
  for (std::size_t start = 0; start < spectrum.bytes.size(); start += line) {
    std::memset(&spectrum.bytes[start + part], 0, part);
    std::memset(&spectrum.bytes[start + line - part], 0, part);
  }
}

Problem fft_problem(const Fourier& what) {
  const gantry_dtype complex = what.is_double ? GANTRY_DTYPE_COMPLEX128 : GANTRY_DTYPE_COMPLEX64;
  const bool is_real = what.kind == Kind::FromReal || what.kind == Kind::ToReal;
  const bool is_inverse = what.kind == Kind::Inverse || what.kind == Kind::ToReal;
  Data in =
      Data::output(is_real ? scalar_of(complex) : complex, {what.outer, what.length, what.inner});
  Data out =
      Data::output(complex, {what.outer, is_real ? what.length / 2 + 1 : what.length, what.inner});
  if (is_inverse) std::swap(in, out);
  in = Data::random(in.dtype, in.shape, -1, 1);
  if (what.kind == Kind::ToReal) make_ends_real(in);
  const std::size_t in_bytes = in.bytes.size();
  return {.operands = {std::move(out), std::move(in)},
          .settings = {{"axis", "1"}, {"inverse", is_inverse ? "true" : "false"}},
          .host_peer = fftw_peer(what, in_bytes),
          .cuda_peer = cufft_peer(what),
          .tolerance = what.is_double ? 1e-14 : 5e-6};
}

std::string fft_title(const Fourier& what) {
  return fmt::format("{}{} {}x{}", what.is_double ? "double " : "",
                     what.kind == Kind::FromReal ? "from real"
                     : what.kind == Kind::ToReal ? "to real"
                     : what.inner > 1            ? "columns"
                                                 : "complex",
                     what.inner > 1 ? what.length : what.outer,
                     what.inner > 1 ? what.inner : what.length);
}

}  // namespace

void add_fft_rows(Rows& rows) {
  for (const Fourier& what : std::initializer_list<Fourier>{
           {1, 1024},
           {16, 2048},
           {4096, 2048},
           {4096, 1664},
           {8192, 1000},
           {8192, 1021},
           {524288, 16},
           {131072, 64},
           {16384, 512},
           {1024, 8192},
           {128, 65536},
           {4, 1048576},
           {16, 100003},
           {.outer = 1, .length = 1024, .inner = 8192},
           {16, 2048, Kind::FromReal},
           {8192, 2048, Kind::FromReal},
           {8192, 2048, Kind::ToReal},
           {.outer = 2048, .length = 2048, .is_double = true},
       }) {
    rows.push_back({"fft", fft_title(what), [what] { return fft_problem(what); }});
  }
}

}  // namespace gantry::bench::operations
