// kernels/images.cl, against the formulas of OpenCL 1.2's section 8.
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "gantry/image_names.hpp"
#include "kernel/kernel_test.hpp"

namespace gantry::conformance {
namespace {

using testing::ElementsAre;
using testing::FloatNear;
using testing::Pointwise;
using Reals = std::vector<float>;

class ImageTest : public KernelTest {
 protected:
  Kernel named(const std::string& name) const { return kernel("images.cl", name); }
  template <typename T>
  void expect_round_trips(Image::Scale scale);
};

GANTRY_CONFORMANCE_SUITE(Images, ImageTest);

struct Tap {
  int index;  // Negative for the border.
  double weight;
};

std::vector<Tap> taps_on_axis(double s, int size, Sampler sampler) {
  if (sampler.address == GANTRY_ADDRESS_REPEAT) s -= std::floor(s);
  if (sampler.address == GANTRY_ADDRESS_MIRRORED_REPEAT) s = std::abs(s - 2 * std::rint(s / 2));
  const double u = sampler.normalized_coords ? s * size : s;
  const auto address = [&](double whole) {
    const int i = static_cast<int>(whole);
    if (sampler.address == GANTRY_ADDRESS_REPEAT) return (i + size) % size;
    if (sampler.address == GANTRY_ADDRESS_CLAMP) return i < size ? i : -1;
    return std::clamp(i, 0, size - 1);
  };
  if (sampler.filter == GANTRY_FILTER_NEAREST) return {{address(std::floor(u)), 1}};
  const double low = std::floor(u - 0.5);
  return {{address(low), 1.5 + low - u}, {address(low + 1), u - 0.5 - low}};
}

struct Volume {
  const char* kernel;
  std::vector<std::uint64_t> size;
  std::size_t dimensions;
};

// Of an image with one channel.
float sampled(const Reals& pixels, const Volume& volume, const float* at, Sampler sampler) {
  std::vector<Tap> taps{{0, 1}};
  for (std::size_t axis = volume.size.size(); axis-- > 0;) {
    const int size = static_cast<int>(volume.size[axis]);
    const Tap layer{std::clamp(static_cast<int>(std::rint(at[axis])), 0, size - 1), 1};
    const auto along =
        axis < volume.dimensions ? taps_on_axis(at[axis], size, sampler) : std::vector{layer};
    for (const Tap& outer : std::exchange(taps, {})) {
      for (const Tap& inner : along) {
        if (inner.index >= 0)
          taps.push_back({outer.index * size + inner.index, outer.weight * inner.weight});
      }
    }
  }
  double sum = 0;
  for (const auto& [index, weight] : taps) sum += pixels[index] * weight;
  return static_cast<float>(sum);
}

std::vector<Sampler> all_samplers() {
  std::vector<Sampler> samplers;
  for (const auto& address : kAddressModeNames) {
    for (const auto& filter : kFilterModeNames) {
      samplers.push_back({true, address.value, filter.value});
      if (address.value < GANTRY_ADDRESS_REPEAT)
        samplers.push_back({false, address.value, filter.value});
    }
  }
  return samplers;
}

TEST_P(Images, EverySamplerOnEveryType) {
  constexpr std::size_t kReads = 200;
  const Words words = random_words(4 * kReads);
  const auto pixels = tabulate<float>(60, [&](std::size_t i) { return words[i] % 100; });
  const Buffer buffer = device().upload(pixels);
  for (const Volume& volume : {Volume{"read_1d", {7}, 1},
                               {"read_2d", {5, 3}, 2},
                               {"read_3d", {5, 3, 4}, 3},
                               {"read_1d_array", {5, 3}, 1},
                               {"read_2d_array", {5, 3, 4}, 2}}) {
    for (const Sampler& sampler : all_samplers()) {
      // Multiples of a power of two, so that no rounding decides between pixels.
      const auto at = tabulate<float>(4 * kReads, [&](std::size_t i) {
        return (static_cast<int>(words[i] % 80) - 24) / (sampler.normalized_coords ? 16.0 : 8.0);
      });
      Reals expected;
      for (std::size_t i = 0; i < kReads; ++i) {
        expected.insert(expected.end(), {sampled(pixels, volume, &at[4 * i], sampler), 0, 0, 1});
      }
      auto out = poisoned<float>(4 * kReads);
      run(named(volume.kernel), {.global = {kReads}}, out,
          Image(buffer, Sizes(volume.size), GANTRY_ORDER_R), sampler, at);
      ASSERT_THAT(out, Pointwise(FloatNear(1e-4f), expected))
          << volume.kernel << ", " << name_in(kAddressModeNames, sampler.address) << ", "
          << name_in(kFilterModeNames, sampler.filter)
          << ", normalized: " << sampler.normalized_coords;
    }
  }
}

// Writes 3 x 2 colours in every order, checks the memory, and reads them back beside a border.
template <typename T>
void ImageTest::expect_round_trips(Image::Scale scale) {
  const double high = scale == Image::Normalized ? std::numeric_limits<T>::max() : 1;
  const auto colors = tabulate<float>(24, [&](std::size_t i) { return i * 0.11 - 1.17; });
  const auto stored = [&](float x) -> T {
    if (scale == Image::Plain) return x;
    return std::rint(std::clamp<double>(x * high, std::numeric_limits<T>::lowest(), high));
  };
  const Reals at{0, 0, 0, 0, 1, 0, 0, 0, 2, 0, 0, 0, 0, 1,
                 0, 0, 1, 1, 0, 0, 2, 1, 0, 0, 3, 1, 0, 0};
  for (const auto& [order, name] : kChannelOrderNames) {
    const std::string_view letters = order >= GANTRY_ORDER_INTENSITY ? "r" : name;
    std::vector<T> memory;
    Reals expected;
    for (std::size_t pixel = 0; pixel <= 6; ++pixel) {
      std::array<float, 4> color{0, 0, 0, 1};
      for (const char letter : letters) {
        const std::size_t channel = std::string_view("rgba").find(letter);
        const T value = pixel < 6 ? stored(colors[4 * pixel + channel]) : 0;
        if (pixel < 6) memory.push_back(value);
        color[channel] = scale == Image::Plain ? value : std::max(value / high, -1.0);
      }
      if (order >= GANTRY_ORDER_INTENSITY)
        std::fill_n(&color[1], order == GANTRY_ORDER_INTENSITY ? 3 : 2, color[0]);
      expected.insert(expected.end(), color.begin(), color.end());
    }
    const auto initial = poisoned<T>(memory.size());
    const GuardedBuffer buffer(device(), dtype_of<T>(), std::as_bytes(std::span(initial)));
    const Image image(buffer.buffer(), {3, 2}, order, scale);
    run(named("write_reals"), {.global = {3, 2}}, image, colors);
    EXPECT_TRUE(same(buffer.read<T>(), memory)) << name;
    auto out = poisoned<float>(at.size());
    run(named("read_2d"), {.global = {7}}, out, image, Sampler{.address = GANTRY_ADDRESS_CLAMP},
        at);
    EXPECT_THAT(out, Pointwise(testing::FloatEq(), expected)) << name;
  }
}

TEST_P(Images, FloatsInEveryOrder) { expect_round_trips<float>(Image::Plain); }

TEST_P(Images, NormalizedIntegersInEveryOrder) {
  expect_round_trips<std::uint8_t>(Image::Normalized);
  expect_round_trips<std::int8_t>(Image::Normalized);
  expect_round_trips<std::uint16_t>(Image::Normalized);
  expect_round_trips<std::int16_t>(Image::Normalized);
}

TEST_P(Images, HalvesRoundToNearest) {
  const Buffer buffer = device().allocate(GANTRY_DTYPE_FLOAT16, 4);
  const Image image(buffer, {1, 1}, GANTRY_ORDER_RGBA);
  const Reals colors{0.1f, -2049, 1e6f, 0x1p-20f};
  const Reals at(4);
  run(named("write_reals"), {.global = {1, 1}}, image, colors);
  Reals out(4);
  run(named("read_2d"), {.global = {1}}, out, image, Sampler{}, at);
  EXPECT_THAT(out, ElementsAre(0x1.998p-4f, -2048, INFINITY, 0x1p-20f));
}

TEST_P(Images, IntegersSaturate) {
  const std::vector<int> colors{-40000, 40000, -5, 7, 1, -1, 0, 0, 2, -2, 0, 0, 3, -3, 0, 0};
  const Buffer shorts = device().allocate<std::int16_t>(8);
  run(named("write_signed"), {.global = {4}}, Image(shorts, {1, 2, 2}, GANTRY_ORDER_RG), colors);
  const Reals real_at{0.5f, 0.5f, 0, 0, 1.5f, 1.5f, 0, 0};
  std::vector<int> out(8);
  run(named("read_signed"), {.global = {2}}, out, Image(shorts, {2, 2}, GANTRY_ORDER_RG), Sampler{},
      real_at);
  EXPECT_THAT(out, ElementsAre(-32768, 32767, 0, 1, 3, -3, 0, 1));

  const Words wide{300, 4'000'000'000, 5, 255};
  const std::vector<int> at{7, -7, 0, 0};
  for (const auto& [dtype, expected] :
       {std::pair{GANTRY_DTYPE_UINT8, Words{255, 255, 5, 255}}, {GANTRY_DTYPE_UINT32, wide}}) {
    const Buffer buffer = device().allocate(dtype, 4);
    run(named("write_unsigned"), {.global = {1}}, Image(buffer, {1}, GANTRY_ORDER_BGRA), wide);
    Words back(4);
    run(named("read_unsigned"), {.global = {1}}, back, Image(buffer, {1, 1}, GANTRY_ORDER_BGRA),
        Sampler{}, at);
    EXPECT_EQ(back, expected);
  }
}

TEST_P(Images, SamplersOfEveryScopeReachHelpers) {
  Reals out(5);
  run(named("samplers"), {.global = {1}}, out,
      Image(device().upload(Reals{1, 2, 4, 8}), {2, 2}, GANTRY_ORDER_R),
      Sampler{.filter = GANTRY_FILTER_LINEAR});
  EXPECT_THAT(out, ElementsAre(0, 2, 3.75f, 1.5f, 4));
}

TEST_P(Images, Queries) {
  const Buffer buffer = device().allocate<std::int16_t>(120);
  std::vector<int> out(10);
  run(named("queries"), {.global = {1}}, out,
      Image(buffer, {3, 4, 5}, GANTRY_ORDER_RG, Image::Normalized),
      Image(buffer, {2, 6, 7}, GANTRY_ORDER_R));
  EXPECT_THAT(out, ElementsAre(3, 4, 5, 0, 5, 6, 7, 1, 1, 1));
}

TEST_P(Images, WrongArgumentsAreRefused) {
  const Buffer floats = device().allocate<float>(8);
  const Image good(floats, {2, 2}, GANTRY_ORDER_R);
  const auto refusal = [&](const auto& image, const auto& sampler) -> std::string {
    try {
      stream().launch(named("samplers"), {.global = {1}}, floats, image, sampler);
      return "accepted";
    } catch (const Error& error) {
      return error.what();
    }
  };
  for (const auto& [message, expected] : std::vector<std::pair<std::string, std::string>>{
           {refusal(floats, Sampler{}),
            "(read_only image2d_t image) takes an image, but got a buffer"},
           {refusal(good, 18), "takes a sampler, but got the number 18"},
           {refusal(good, Sampler{.address = GANTRY_ADDRESS_REPEAT}), "'repeat' needs normalized"},
           {refusal(Image(floats, {2, 2}, GANTRY_ORDER_RGB), Sampler{}),
            "2 x 2 rgb pixels of float32 take 48 bytes, but the buffer has 32"},
           {refusal(Image(floats, {8}, GANTRY_ORDER_R), Sampler{}), "must have 2 sizes"},
           {refusal(Image(floats, {1UL << 40, 1UL << 40}, GANTRY_ORDER_R), Sampler{}), "at most"},
           {refusal(Image(device().allocate<double>(4), {2, 2}, GANTRY_ORDER_R), Sampler{}),
            "the buffer is float64"},
           {refusal(Image(device().allocate<int>(4), {2, 2}, GANTRY_ORDER_R, Image::Normalized),
                    Sampler{}),
            "int32 cannot be normalized"}}) {
    EXPECT_THAT(message, testing::HasSubstr(expected));
  }
}

}  // namespace
}  // namespace gantry::conformance
