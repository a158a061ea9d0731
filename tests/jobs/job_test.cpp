#include <fmt/core.h>

#include <cmath>
#include <random>
#include <thread>

#include "common/expect_error.hpp"
#include "job_fixture.hpp"

namespace gantry::test {
namespace {

using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using Jobs = JobFixture;

constexpr const char* kScaleJob = R"(
params: {gain: 1.5}
programs: [k.cl]
buffers:
  x: {file: x.npy, shape: [h, w]}
  y: {dtype: float32, shape: [h, w]}
steps:
  - {kernel: scale, global: [h*w], args: [y, x, gain]}
outputs: {y: deep/y.npy}
)";

constexpr const char* kCountJob = R"(
params: {n: 2, start: 10, step: 1}
programs: [k.cl]
buffers: {x: {dtype: int32, shape: [n], fill: start}}
steps: [{kernel: add, global: [n], args: [x, step]}]
)";

TEST_F(Jobs, RunsFromInputFileToOutputFile) {
  save_arrays(run(kScaleJob).read_outputs(folder.path("out")));
  const NdArray y = load_array(folder.path("out/deep/y.npy"));
  EXPECT_EQ(y.layout().to_string(), "float32 [2, 3]");
  EXPECT_THAT(values_of<float>(y), ElementsAre(1.5, 3, 4.5, 6, 7.5, 9));
}

TEST_F(Jobs, OptionsReplaceParamsAndInputs) {
  save(folder.path("other.npy"), array_of<float>({1, 2}, {7, 8}));
  const JobOptions options{.params = {{"gain", "-2"}}, .inputs = {{"x", folder.path("other.npy")}}};
  EXPECT_THAT(run(kScaleJob, options).buffer("y").read<float>(), ElementsAre(-14, -16));
  std::filesystem::remove(folder.path("x.npy"));
  EXPECT_EQ(run(kScaleJob, options).layout("y").shape, Shape({1, 2}));
}

TEST_F(Jobs, AGreyImageHasAnAxisOfChannelsWhereTheShapeDoes) {
  save(folder.path("grey.png"), array_of<std::uint8_t>({1, 2, 1}, {7, 9}));
  save(folder.path("rgb.png"), array_of<std::uint8_t>({1, 1, 3}, {1, 2, 3}));
  const Job job = run(R"(
buffers:
  flat: {file: grey.png, shape: [h, w]}
  deep: {file: grey.png, shape: [h, w, 1]}
  given: {file: rgb.png, shape: [h, w, channels]}
)",
                      {.inputs = {{"given", folder.path("grey.png")}}});
  EXPECT_EQ(job.layout("flat").shape, Shape({1, 2}));
  for (const char* name : {"deep", "given"}) {
    EXPECT_EQ(job.layout(name).shape, Shape({1, 2, 1}));
    EXPECT_THAT(job.buffer(name).read<std::uint8_t>(), ElementsAre(7, 9));
  }
  EXPECT_ERROR(CONFIG, "has the shape [1, 2, 1]",
               run("buffers: {a: {file: grey.png, shape: [h, w, 3]}}"));
  EXPECT_ERROR(CONFIG, "has the shape [2, 3]",
               run("buffers: {a: {file: x.npy, shape: [h, w, c]}}"));
}

TEST_F(Jobs, BuffersStartAsDeclared) {
  folder.write("raw.bin", bytes_of<std::int16_t>({1, 2, 3, 4, 5, 6}));
  const Job job = run(R"(
params: {p: 3}
buffers:
  zero: {dtype: int64, shape: 2}
  fill: {dtype: int8, shape: [3], fill: -1}
  half: {dtype: float16, values: [1, -2, 65504]}
  rows: {dtype: float64, shape: [r, 2], values: [[p, p/2], [.inf, 2.5f]]}
  flat: {dtype: uint64, shape: [2, 1], values: [0xff, 18446744073709551615]}
  pairs: {dtype: complex64, values: [[1, 2], [3, 4]]}
  reals: {dtype: complex64, shape: [2], values: [1, 2]}
  unit: {dtype: complex128, shape: [], fill: [0, 1]}
  flags: {dtype: bool, values: [true, False, 1]}
  raw: {file: raw.bin, dtype: int16, shape: [n, r]}
  none: {dtype: float32, shape: [n-3]}
)");
  EXPECT_THAT(job.buffer("zero").read<std::int64_t>(), ElementsAre(0, 0));
  EXPECT_THAT(job.buffer("fill").read<std::int8_t>(), ElementsAre(-1, -1, -1));
  EXPECT_THAT(job.buffer("half").read<Half>(),
              ElementsAre(Half{0x3c00}, Half{0xc000}, Half{0x7bff}));
  EXPECT_THAT(job.buffer("rows").read<double>(), ElementsAre(3, 1.5, INFINITY, 2.5));
  EXPECT_THAT(job.buffer("flat").read<std::uint64_t>(), ElementsAre(255, UINT64_MAX));
  EXPECT_THAT(job.buffer("pairs").read<float>(), ElementsAre(1, 2, 3, 4));
  EXPECT_THAT(job.buffer("reals").read<float>(), ElementsAre(1, 0, 2, 0));
  EXPECT_THAT(job.buffer("unit").read<double>(), ElementsAre(0, 1));
  EXPECT_THAT(job.buffer("flags").reinterpret().read<char>(), ElementsAre(1, 0, 1));
  EXPECT_THAT(job.buffer("raw").read<std::int16_t>(), ElementsAre(1, 2, 3, 4, 5, 6));
  EXPECT_EQ(job.layout("raw").shape, Shape({3, 2}));
  EXPECT_EQ(job.layout("none").shape, Shape({0}));
}

TEST_F(Jobs, ExpressionsAgreeWithCpp) {
  std::mt19937 random(4);
  for (int round = 0; round < 40; ++round) {
    const std::int64_t a = static_cast<std::int32_t>(random());
    const std::int64_t b = static_cast<std::int16_t>(random()) | 1;
    const Job job = run(fmt::format(R"(
params: {{a: {0}, b: {1}}}
buffers:
  whole: {{dtype: int64, values: [a+b, a - {1}, {0}*b, a/b]}}
  real: {{dtype: float64, values: [a/b, -1e-3*a]}})",
                                    a, b));
    ASSERT_THAT(job.buffer("whole").read<std::int64_t>(), ElementsAre(a + b, a - b, a * b, a / b));
    ASSERT_THAT(job.buffer("real").read<double>(),
                ElementsAre(static_cast<double>(a) / b, -1e-3 * a));
  }
}

TEST_F(Jobs, ArgumentsOfEveryKind) {
  folder.write("all.cl", R"(
    typedef struct { char tag; float weights[2]; long count; } Settings;
    kernel void all(global float* out, float4 v, Settings s, global int* absent, local float* shared,
                    global const uint* bits, int whole, float real) {
      shared[3] = v.w;
      out[0] = v.x + shared[3];
      out[1] = s.tag + s.weights[1] + s.count;
      out[2] = absent == 0;
      out[3] = bits[0] == 0x3f800000;
      out[4] = whole;
      out[5] = real;
    })");
  const Job job = run(R"(
params: {out: 5}
programs: all.cl
buffers:
  out: {dtype: float32, shape: [6]}
  one: {dtype: float32, values: [1], reinterpret: true}
steps:
  - kernel: all
    global: 1
    args: [out, [1, 2, 3, out], [100, [0, out/2], out/2], null, {local: 4*4}, one, out/2, out/2]
)");
  EXPECT_THAT(job.buffer("out").read<float>(), ElementsAre(6, 104.5, 1, 1, 2, 2.5));
}

TEST_F(Jobs, RangesTakeOffsetsAndRoundUp) {
  const Job job = run(R"(
programs: [k.cl]
buffers: {x: {dtype: int32, shape: [7]}}
steps: [{kernel: add, global: [3], local: [2], offset: [1], round_up: true, args: [x, 1]}]
)");
  EXPECT_THAT(job.buffer("x").read<int>(), ElementsAre(0, 1, 1, 1, 1, 0, 0));
}

TEST_F(Jobs, ImagesTakeTheirSizesFromTheBuffer) {
  folder.write("image.cl",
               R"(kernel void probe(global float4* out, image2d_t image, sampler_t sampler) {
    *out = read_imagef(image, sampler, (float2)(1, 0.5f)) * (float)get_image_width(image);
  })");
  const Job job = run(R"(
programs: [image.cl]
buffers:
  out: {dtype: float32, shape: [4]}
  photo: {dtype: uint8, values: [[[9, 9, 9, 9], [0, 255, 51, 255]]]}
steps:
  - kernel: probe
    global: 1
    args: [out, {image: photo, normalized: true, order: bgra},
           {sampler: {coords: normalized, address: clamp, filter: linear}}]
)");
  EXPECT_THAT(job.buffer("out").read<float>(), ElementsAre(testing::FloatEq(0.2f), 1, 0, 1));
}

TEST_F(Jobs, RepeatsNest) {
  const Job job = run(R"(
params: {n: 3}
programs: [k.cl]
buffers: {x: {dtype: int32, shape: [1]}}
steps:
  - repeat: n
    steps:
      - &add {kernel: add, global: [1], args: [x, 1000]}
      - {repeat: n+1, steps: [{<<: *add, args: [x, 1]}]}
  - {repeat: 0, steps: [*add]}
  - {repeat: 18446744073709551615, steps: []}
)");
  EXPECT_THAT(job.buffer("x").read<int>(), ElementsAre(3012));
}

TEST_F(Jobs, ProgramsTakeDefinesAndIncludesAndFollowParams) {
  folder.write("include/base.h", "#define BASE 100\n");
  folder.write(
      "src/d.cl",
      "#include <base.h>\nkernel void k(global float* x) { *x = BASE + FLAG + TEXT + N; }");
  Job job = run(R"(
params: {n: 20}
programs:
  - {file: src/d.cl, defines: {FLAG: , TEXT: (1.0f / 2), N: n}, include_dirs: [include], options: [-cl-mad-enable]}
buffers: {x: {dtype: float32, shape: [1]}}
steps: [{kernel: k, global: [1], args: [x]}]
)");
  EXPECT_THAT(job.buffer("x").read<float>(), ElementsAre(121.5));
  job.set("n", -0.25);
  job.run(stream);
  EXPECT_THAT(job.buffer("x").read<float>(), ElementsAre(101.25));
}

TEST_F(Jobs, ARealParamStaysRealInADefine) {
  folder.write("d.cl", "kernel void k(global float* x) { *x = 1 / GAMMA + 7 / N; }");
  const Job job = run(R"(
params: {gamma: 2.2, n: 2}
programs: [{file: d.cl, defines: {GAMMA: gamma, N: n}}]
buffers: {x: {dtype: float32, shape: [1]}}
steps: [{kernel: k, global: [1], args: [x]}]
)",
                      {.params = {{"gamma", "2"}}});
  EXPECT_THAT(job.buffer("x").read<float>(), ElementsAre(3.5));
}

TEST_F(Jobs, BuffersLastUntilTheirDeclarationChanges) {
  Job job = run(kCountJob);
  const auto next_run = [&] {
    job.run(stream);
    return job.buffer("x").read<int>();
  };
  EXPECT_THAT(next_run(), ElementsAre(12, 12));
  job.set("step", 5);
  EXPECT_THAT(next_run(), ElementsAre(17, 17));
  job.set("start", 100);
  EXPECT_THAT(next_run(), ElementsAre(105, 105));
  job.set("n", 3);
  EXPECT_THAT(next_run(), ElementsAre(105, 105, 105));
  job.set("step", 0.5);
  EXPECT_THAT(failure_of(next_run), HasSubstr("0.5"));
  job.set("step", 1);
  EXPECT_THAT(next_run(), ElementsAre(106, 106, 106));
  job.reset();
  EXPECT_THAT(next_run(), ElementsAre(101, 101, 101));
}

TEST_F(Jobs, RunsOnDifferentStreamsStayInOrder) {
  Job job = load(kCountJob, {.params = {{"n", "50000"}}});
  const Stream streams[] = {device.create_stream(), device.create_stream()};
  for (int i = 0; i < 40; ++i) job.run(streams[i % 2]);
  EXPECT_THAT(job.buffer("x").read<int>(), Each(50));
}

TEST_F(Jobs, EachRunSeesOneValueOfAParamThatAnotherThreadSets) {
  Job job = load(R"(
params: {step: 0}
programs: [k.cl]
buffers: {x: {dtype: int32, shape: [1]}}
steps:
  - {kernel: add, global: [1], args: [x, step]}
  - {kernel: add, global: [1], args: [x, 1-step]}
)");
  const std::jthread setter([&](const std::stop_token& stop) {
    for (int i = 0; !stop.stop_requested(); ++i) job.set("step", i % 1000);
  });
  for (int i = 0; i < 200; ++i) job.run(stream);
  EXPECT_THAT(job.buffer("x").read<int>(), ElementsAre(200));
}

TEST_F(Jobs, TheHostsBuffersStandIn) {
  Job job = load(kScaleJob);
  const Buffer y = device.allocate<float>(6);
  for (const float value : {2.0f, 4.0f}) {
    job.run(stream, {{"x", device.upload(std::vector(6, value))}, {"y", y}});
    EXPECT_THAT(y.read<float>(), Each(1.5f * value));
  }
  job.run(stream);
  EXPECT_THAT(job.buffer("y").read<float>(), ElementsAre(1.5, 3, 4.5, 6, 7.5, 9));
  EXPECT_THAT(y.read<float>(), Each(6));
}

TEST_F(Jobs, ABoundBufferGivesOneNameItsSize) {
  Job job = load("buffers: {x: {file: absent.npy, shape: [n, 2]}, y: {dtype: uint8, shape: [n]}}");
  for (const std::uint64_t rows : {3, 5}) {
    job.run(stream, {{"x", device.allocate<float>(2 * rows)}});
    EXPECT_EQ(job.layout("y").shape, Shape({rows}));
  }
}

TEST_F(Jobs, ABindingsShapeGivesEveryNameItsSize) {
  Job job = load("buffers: {x: {dtype: float32, shape: [h, w]}, y: {dtype: uint8, shape: [w, h]}}");
  const Buffer x = device.allocate<float>(6);
  job.run(stream, {{"x", x, {2, 3}}});
  EXPECT_EQ(job.layout("y").shape, Shape({3, 2}));
  EXPECT_ERROR(CONFIG, "holds 6 elements", job.run(stream, {{"x", x, {2, 4}}}));
}

TEST_F(Jobs, BadBindingsAreRefused) {
  Job job = load(kScaleJob);
  const Buffer good = device.allocate<float>(6);
  const Device other = Runtime(runtime.config()).device();
  const std::pair<std::vector<Binding>, std::string> cases[] = {
      {{{"yy", good}}, "no buffer 'yy'; did you mean 'y'?"},
      {{{"y", good}, {"y", good}}, "bound twice"},
      {{{"y", Buffer()}}, "is null"},
      {{{"y", other.allocate<float>(6)}}, "another device"},
      {{{"x", device.allocate<double>(6)}}, "holds float64, and the job expects float32"},
      {{{"y", device.allocate<float>(5)}},
       "holds 5 elements, and float32 [h, w] = [2, 3] takes 6"}};
  for (const auto& bad : cases)
    EXPECT_THAT(failure_of([&] { job.run(stream, bad.first); }), HasSubstr(bad.second));
  EXPECT_THAT(failure_of([&] { job.run(other.stream()); }), HasSubstr("another device"));
  EXPECT_THAT(failure_of([&] { job.buffer("y"); }), HasSubstr("not been prepared"));
}

}  // namespace
}  // namespace gantry::test
