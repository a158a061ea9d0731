// Every fault in a job is reported with its line and its cause, before any step runs.
#include <fmt/core.h>

#include "job_fixture.hpp"

namespace gantry::test {
namespace {

using testing::HasSubstr;

struct Fault {
  std::string text;
  std::string cause;
};

class JobErrors : public JobFixture {
 protected:
  // Puts each fault on the line after `start`.
  void expect_faults(const std::string& start, const std::vector<Fault>& faults,
                     const JobOptions& options = {}) {
    const std::string place = fmt::format("job.yaml:{}:", std::ranges::count(start, '\n') + 1);
    for (const Fault& fault : faults) {
      const std::string message = failure_of([&] {
        Job job = load(start + fault.text, options);
        job.prepare(stream);
        job.check_outputs(folder.path());
      });
      EXPECT_THAT(message, testing::AllOf(HasSubstr(place), HasSubstr(fault.cause))) << fault.text;
    }
  }
};

TEST_F(JobErrors, AtTheTop) {
  folder.write("twin.cl", "kernel void add() {}");
  folder.write("broken.cl", "\n\nkernel void k() { oops; }");
  expect_faults("", {{"", "the job is empty"},
                     {"[1]", "expected a map"},
                     {"step: []", "did you mean 'steps'?"},
                     {"batch: {over: h, size: 4}", "no buffer's shape starts with 'h'"},
                     {"params: {a: b}", "expected a number, found 'b'"},
                     {"params: {a-b: 1}", "expected a name"},
                     {"programs: [absent.cl]", "absent.cl"},
                     {"programs: [broken.cl]", "broken.cl:3"},
                     {"programs: [k.cl, twin.cl]", "the kernel 'add' is in both"},
                     {"programs: [{file: k.cl, define: {}}]", "did you mean 'defines'?"}});
}

TEST_F(JobErrors, InBuffers) {
  folder.write("raw.bin", "123456");
  folder.write("numpy.bin", folder.read("x.npy"));
  folder.write("picture", "\x89PNG\r\n\x1a\n");
  folder.write("scan.HDF5", "123456");
  expect_faults(
      "buffers:\n  x: {file: x.npy, shape: [h, w]}\n  b: ",
      {{"{dtype: float23, shape: [1]}", "did you mean 'float32'?"},
       {"{dtype: float, shape: [1]}", "a kernel's float is 'float32'"},
       {"{shape: [1]}", "needs a 'dtype'"},
       {"{dtype: int8}", "needs a 'shape'"},
       {"{dtype: int8, shape: [ww]}",
        "'ww' is neither a param nor a size of an input; did you mean 'w'?"},
       {"{dtype: int8, shape: [h*w*2]}", "two of these with one of + - * /"},
       {"{dtype: int8, shape: [h-w]}", "this is -1"},
       {"{dtype: int8, shape: [1.5]}", "this is 1.5"},
       {"{dtype: int8, shape: [w/0]}", "division by zero"},
       {"{dtype: int8, shape: [4294967296*4294967296]}", "overflows 64 bits"},
       {"{dtype: int8, shape: [4294967296, 4294967296]}", "too large"},
       {"{dtype: int8, shape: [4611686018427387904]}", "buffer 'b'"},
       {"{dtype: int8, shape: [1], fill: 128}", "128 does not fit int8"},
       {"{dtype: uint8, values: [1, -1]}", "-1 does not fit uint8"},
       {"{dtype: int32, values: [0.5]}", "0.5 does not fit int32"},
       {"{dtype: int64, values: [-9223372036854775809]}", "does not fit int64"},
       {"{dtype: float16, values: [70000]}", "does not fit float16"},
       {"{dtype: int8, shape: [3], values: [1, 2]}", "has the shape [2], and the job expects [3]"},
       {"{dtype: int8, shape: [2, 2], values: [1, 2]}", "holds 2 elements"},
       {"{dtype: int8, values: [[1, 2], [3]]}", "expected a list of 2"},
       {"{dtype: int8, shape: [2], fill: [1, 2]}", "a list goes under 'values'"},
       {"{file: x.npy, fill: 1}", "only one of"},
       {"{file: absent.npy}", "absent.npy': No such file"},
       {"{file: x.npy, dtype: float64}", "holds float32, and the job expects float64"},
       {"{file: x.npy, shape: [w, h]}",
        "has the shape [2, 3], and the job expects [w, h] = [3, 2]"},
       {"{file: x.npy, shape: [n]}", "has the shape [2, 3], and the job expects [n]"},
       {"{file: raw.bin}", "needs a 'dtype'"},
       {"{file: raw.bin, dtype: int32, shape: [n]}", "6 bytes, which is no whole multiple of 4"},
       {"{file: raw.bin, dtype: int8, shape: [5]}", "holds 6 bytes"},
       {"{file: raw.bin, dtype: int8, shape: [m, n]}", "cannot settle 'm'"},
       {"{file: numpy.bin, dtype: int8}", "must end in .npy"},
       {"{file: picture, dtype: int8}", "must end in .png"},
       {"{file: scan.HDF5, dtype: int8}", ".hdf5 files are not supported"}});
}

TEST_F(JobErrors, InAShapeOfMoreThan32Axes) {
  std::string buffer = "{dtype: int8, shape: [2";
  for (int axis = 1; axis < 32; ++axis) buffer += ", 1";
  EXPECT_EQ(run("buffers:\n  b: " + buffer + "]}").layout("b").shape.size(), 32);
  expect_faults("buffers:\n  b: ", {{buffer + ", 1]}", "expected 0 to 32 sizes, found 33"}});
}

TEST_F(JobErrors, InAReplacedInput) {
  save(folder.path("other.npy"), array_of<double>({1, 2}, {1, 2}));
  save(folder.path("doubles.npy"), array_of<double>({3}, {1, 2, 3}));
  expect_faults("buffers:\n  x: ",
                {{"{file: x.npy, shape: [h, w]}", "holds float64, and the job expects float32"},
                 {"{file: doubles.npy}", "has the shape [1, 2], and the job expects [3]"},
                 {"{dtype: float64, shape: [h, 3]}", "expects [h, 3] = [1, 3]"}},
                {.inputs = {{"x", folder.path("other.npy")}}});
}

TEST_F(JobErrors, InSteps) {
  expect_faults(
      "programs: [k.cl]\nbuffers: {ints: {dtype: int32, shape: [8]}, x: {file: x.npy}}\nsteps:\n"
      "  - &good {kernel: add, global: [8], args: [ints, 1]}\n  - ",
      {{"{kernel: scael, global: [1]}", "did you mean 'scale'?"},
       {"{kernel: add}", "'global' is missing"},
       {"{kernel: add, global: [1, 1, 1, 1]}", "expected 1 to 3 sizes"},
       {"{kernel: add, global: [8], local: [2, 2]}", "'global' has 1 dimension, and 'local' has 2"},
       {"{kernel: add, global: [8], local: [0]}", "at least 1"},
       {"{kernel: add, global: [8], local: [3], args: [ints, 1]}", "round_up"},
       {"{kernel: add, global: [8], args: [ints]}", "2 arguments"},
       {"{kernel: add, global: [8], args: [ints, 1, 2]}", "2 arguments"},
       {"{kernel: add, global: [8], args: [int, 1]}", "no buffer 'int'; did you mean 'ints'?"},
       {"{kernel: add, global: [8], args: [ints, n]}", "'n' is neither"},
       {"{kernel: add, global: [8], args: [ints, ints]}", "step"},
       {"{kernel: add, global: [8], args: [ints, 2147483648]}", "2147483648"},
       {"{kernel: add, global: [6], args: [x, 1]}", "float32"},
       {"{kernel: add, global: [8], args: [{image: x}, 1]}", "takes a buffer, but got an image"},
       {"{kernel: add, global: [8], args: [{sampler: {filter: liner}}, 1]}",
        "did you mean 'linear'?"},
       {"{op: ftt, args: [x, x]}", "did you mean 'fft'?"},
       {"{op: fft}", "'args' is missing"},
       {"{op: fft, args: [x]}", "takes 2 operands"},
       {"{op: fft, args: [x, int]}", "no buffer 'int'; did you mean 'ints'?"},
       {"{op: fft, args: [x, [1]]}", "expected a buffer's name"},
       {"{op: fft, args: [x, x], invers: true}", "did you mean 'inverse'?"},
       {"{op: fft, args: [x, x], inverse: back}", "'back' is neither a param"},
       {"{op: fft, args: [x, x], inverse: 2}", "expected true or false"},
       {"{op: fft, args: [x, x], global: [1]}", "would be an option"},
       {"{op: fft, kernel: add, args: [x, x]}", "only one of 'kernel' and 'op'"},
       {"{repeat: 0, steps: [{kernel: scael, global: [1]}]}", "did you mean 'scale'?"},
       {"{repeat: 2}", "'steps' is missing"},
       {"{repeat: -1, steps: [*good]}", "this is -1"},
       {"{repeat: 100000000, steps: [*good]}", "limit of 100000000 steps"},
       {"{repeat: 9223372036854775808, steps: [*good, *good]}", "limit of 100000000 steps"},
       {"{repeat: 20000, steps: [{repeat: 20000, steps: [*good]}]}", "limit of 100000000 steps"}});
}

TEST_F(JobErrors, InOutputs) {
  expect_faults("buffers: {x: {file: x.npy}, result: {file: x.npy}}\noutputs:\n  x: a.npy\n  ",
                {{"reslt: b.npy", "did you mean 'result'?"},
                 {"result:", "expected a file name"},
                 {"result: ./a.npy", "also written to 'a.npy'"},
                 {"result: b/../../b.npy", "inside the output folder"},
                 {"result: " + folder.path("b.npy"), "inside the output folder"},
                 {"result: b.png", "a PNG needs uint8 or uint16"},
                 {"result: k.cl/b.npy", "is not a folder"}});
}

TEST_F(JobErrors, InOptions) {
  const auto message = [&](const JobOptions& options) {
    return failure_of(
        [&] { load("{params: {gain: 1}, buffers: {image: {file: x.npy}}}", options); });
  };
  EXPECT_THAT(message({.params = {{"gian", "1"}}}),
              HasSubstr("job.yaml: the job has no param 'gian'; did you mean 'gain'?"));
  EXPECT_THAT(message({.params = {{"gain", "1,5"}}}), HasSubstr("takes a number, not '1,5'"));
  EXPECT_THAT(message({.inputs = {{"imag", "x.npy"}}}), HasSubstr("did you mean 'image'?"));
}

TEST_F(JobErrors, ALaterBadStepStopsEarlierOnesFromRunning) {
  Job job = load(R"(
programs: [k.cl]
buffers: {x: {dtype: int32, shape: [4]}}
steps:
  - {kernel: add, global: [4], args: [x, 1]}
  - {kernel: add, global: [4], local: [3], args: [x, 1]}
)");
  const Buffer x = device.upload(std::vector(4, 7));
  EXPECT_THAT(failure_of([&] { job.run(stream, {{"x", x}}); }), HasSubstr("job.yaml:6:"));
  EXPECT_THAT(x.read<int>(), testing::Each(7));
}

}  // namespace
}  // namespace gantry::test
