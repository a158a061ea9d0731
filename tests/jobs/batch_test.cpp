// Streaming: `batch`, from files and from the host.
#include <fmt/core.h>

#include <atomic>
#include <numeric>

#include "common/expect_error.hpp"
#include "common/full_disk.hpp"
#include "common/required_backends.hpp"
#include "job_fixture.hpp"

namespace gantry::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

class Batches : public JobFixture {
 protected:
  Batches() {
    folder.write("lines.cl", kLinesProgram);
    save_lines(folder.path("lines.npy"), 23);
  }

  static std::vector<int> numbers(std::size_t rows) {
    std::vector<int> values(rows * 3);
    std::iota(values.begin(), values.end(), 0);
    return values;
  }
  static RowSource source_of(const std::vector<int>& values) {
    return RowSource::from_memory({GANTRY_DTYPE_INT32, {values.size() / 3, 3}},
                                  std::as_bytes(std::span(values)));
  }

  void expect_as_unbatched(const JobOptions& options) {
    Job whole = open(kLinesJob, options);
    whole.run(stream);
    save_arrays(whole.read_outputs(folder.path("whole")));
    const BatchReport report =
        open(kLinesJob, options).run_batches(stream, {.out_dir = folder.path("cut")});
    EXPECT_EQ(report.saved.size(), 3);
    for (const std::string name : {"sums.npy", "lines.bin", "histogram.npy"}) {
      EXPECT_TRUE(folder.read("cut/" + name) == folder.read("whole/" + name)) << name;
    }
  }
};

TEST_F(Batches, GiveTheFilesOfTheUnbatchedJob) {
  for (const std::uint64_t rows : {0, 1, 8, 23}) {
    save_lines(folder.path("lines.npy"), rows);
    for (const char* size : {"1", "4", "100"}) {
      SCOPED_TRACE(fmt::format("{} rows by {}", rows, size));
      expect_as_unbatched({.params = {{"size", size}}});
    }
  }
}

TEST_F(Batches, WorkOnEveryBackend) {
  const Runtime all;
  for (const BackendReport& backend : all.backends()) {
    if (!is_required(backend.name) && !all.is_usable(backend.name)) continue;
    SCOPED_TRACE(backend.name);
    device = all.device(backend.name);
    stream = device.create_stream();
    expect_as_unbatched({});
  }
}

TEST_F(Batches, ReadRawAndBigEndianFiles) {
  std::string swapped = folder.read("lines.npy");
  swapped.replace(swapped.find("<i4"), 1, ">");
  for (auto at = swapped.end() - std::ptrdiff_t{23} * 12; at != swapped.end(); at += 4)
    std::reverse(at, at + 4);
  for (const std::string& file :
       {folder.write("big.npy", swapped), folder.write("raw.bin", bytes_of(numbers(23)))}) {
    expect_as_unbatched({.params = {{"w", "3"}}, .inputs = {{"lines", file}}});
  }
}

TEST_F(Batches, TakeTheHostsSourcesAndSinks) {
  std::filesystem::remove(folder.path("lines.npy"));
  Job job = open(kLinesJob);
  const Buffer histogram = device.upload(std::vector(4, 0));
  const std::vector<int> lines = numbers(6);
  std::vector<int> sums(6);
  std::vector<std::uint64_t> seen;
  const BatchOptions options{
      .sources = {{"lines", source_of(lines)}},
      .sinks = {{"sums", RowSink::to_memory(std::as_writable_bytes(std::span(sums)))}},
      .bindings = {{"histogram", histogram}},
      .progress = [&](std::uint64_t done, std::uint64_t rows) {
        seen.insert(seen.end(), {done, rows});
        return true;
      }};
  const BatchReport report = job.run_batches(stream, options);
  EXPECT_EQ(report.batches, 2);
  EXPECT_THAT(seen, ElementsAre(0, 6, 4, 6, 6, 6));
  EXPECT_THAT(sums, ElementsAre(106, 124, 142, 160, 178, 196));
  EXPECT_THAT(histogram.read<int>(), ElementsAre(5, 5, 4, 4));
  EXPECT_ERROR(INVALID_ARGUMENT, "it was streamed", job.buffer("sums"));

  const int builds_before = builds;
  job.set("gain", 1);
  job.run_batches(stream, options);
  EXPECT_THAT(sums, ElementsAre(103, 112, 121, 130, 139, 148));
  EXPECT_THAT(histogram.read<int>(), ElementsAre(10, 10, 8, 8));
  EXPECT_EQ(builds, builds_before);
}

class BatchesInMemory : public Batches {
 protected:
  static constexpr std::size_t kRows = 10;

  // Streams `kRows` rows of `width` from x, at `from` in `memory`, to y at `to`.
  void stream_rows(Job& job, std::size_t from, std::size_t to, std::size_t width = 4) {
    const auto rows_at = [&](std::size_t start) {
      return std::as_writable_bytes(std::span(memory).subspan(start, kRows * width));
    };
    job.run_batches(stream,
                    {.sources = {{"x", RowSource::from_memory({GANTRY_DTYPE_INT32, {kRows, width}},
                                                              rows_at(from))}},
                     .sinks = {{"y", RowSink::to_memory(rows_at(to))}}});
  }
  Job job_of(const std::string& steps) {
    folder.write("wide.cl", R"(
      kernel void wide(global int8* y, global const int8* x) { y[get_global_id(0)] += x[get_global_id(0)]; }
      kernel void distance(global int* y, global const int* x) { *y = (ulong)y / 4 - (ulong)x / 4; })");
    std::iota(memory.begin(), memory.end(), 0);
    return open(fmt::format(R"(
programs: [k.cl, wide.cl]
buffers: {{x: {{dtype: int32, shape: [h, w]}}, y: {{dtype: int32, shape: [h, w], fill: 1000}}}}
steps: [{}]
batch: {{over: h, size: 3}}
)",
                            steps));
  }

  alignas(128) std::array<int, 256> memory{};
};

TEST_F(BatchesInMemory, AreNotCopiedOnTheProcessor) {
  Job job = job_of("{kernel: distance, global: [1], args: [y, x]}");
  stream_rows(job, 0, 100);
  EXPECT_THAT(std::span(memory).subspan(100, 2), ElementsAre(100, 1000));
  EXPECT_EQ(memory[100 + 9 * 4], 100);
}

TEST_F(BatchesInMemory, GiveTheSameRowsWhereverTheyLie) {
  struct Case {
    const char* steps;
    int added;
  };
  const Case cases[] = {
      {"{kernel: wide, global: [h], args: [y, x]}", 1000},
      {"{kernel: add, global: [h*w], args: [x, 5]}, {kernel: copy, global: [h*w], args: [y, x]}",
       5},
      {"{op: convert, args: [y, x]}", 0}};
  // Apart, swapped, misaligned for any vector or for int8 alone, and in each other's place.
  const std::pair<int, int> places[] = {{0, 128}, {128, 0}, {1, 131}, {4, 132}, {0, 0}, {8, 0}};
  for (const auto& [steps, added] : cases) {
    Job job = job_of(steps);
    for (const auto& [from, to] : places) {
      std::iota(memory.begin(), memory.end(), 0);
      auto expected = memory;
      std::iota(&expected[to], &expected[to + kRows * 8], from + added);
      stream_rows(job, from, to, 8);
      EXPECT_EQ(memory, expected) << steps << " from " << from << " to " << to;
    }
  }
}

TEST_F(Batches, NeedMemoryForAFewAloneAndOverlap) {
  constexpr std::uint64_t kRows = std::uint64_t{1} << 40;
  std::atomic<std::uint64_t> rows_read = 0;
  const auto read = [&](std::uint64_t first_row, std::span<std::byte> rows) {
    std::ranges::fill(rows, std::byte{0});
    rows_read = first_row + rows.size() / 12;
    rows_read.notify_all();
  };
  // It returns only once a later batch has been read.
  const auto write = [&](std::uint64_t first_row, std::span<const std::byte>) {
    for (std::uint64_t now = rows_read; now <= first_row + 4; now = rows_read) rows_read.wait(now);
    EXPECT_LE(rows_read, first_row + 12) << "three batches";
  };
  const BatchReport report = open(kLinesJob).run_batches(
      stream, {.sources = {{"lines", {{GANTRY_DTYPE_INT32, {kRows, 3}}, read}}},
               .sinks = {{"sums", {write}}},
               .progress = [](std::uint64_t done, std::uint64_t) { return done < 400; }});
  EXPECT_TRUE(report.is_cancelled);
  EXPECT_EQ(report.rows, 400);
}

TEST_F(Batches, LeaveNoFileWhenCancelledOrFailed) {
  Job job = open(kLinesJob);
  folder.write("sums.npy", "precious");
  const auto before = folder.snapshot();
  const auto stop_at_eight = [&](std::uint64_t done, std::uint64_t) { return done < 8; };
  EXPECT_TRUE(
      job.run_batches(stream, {.out_dir = folder.path("new/deep"), .progress = stop_at_eight})
          .is_cancelled);
  const auto fail_later = [](std::uint64_t first_row, std::span<std::byte> rows) {
    if (first_row > 50) throw Error(GANTRY_ERROR_IO, "the camera is gone");
    std::ranges::fill(rows, std::byte{0});
  };
  EXPECT_ERROR(
      IO, "the camera is gone",
      job.run_batches(stream, {.sources = {{"lines", {{GANTRY_DTYPE_INT32, {99, 3}}, fail_later}}},
                               .out_dir = folder.path()}));
  EXPECT_EQ(folder.snapshot(), before);
  EXPECT_EQ(job.run_batches(stream).rows, 23);
}

// Those that this process has open under `folder`.
void fill_disk_under_files_in(const std::string& folder) {
  for (const auto& entry : std::filesystem::directory_iterator("/proc/self/fd")) {
    std::error_code closed;
    if (read_symlink(entry.path(), closed).string().starts_with(folder))
      fill_disk_under(std::stoi(entry.path().filename()));
  }
}

TEST_F(Batches, ChangeNoFileWhenTheDiskFillsMidway) {
  Job job = open(kLinesJob, {.params = {{"size", "1000"}}});
  folder.write("out/sums.npy", "precious");
  // The shorter outputs fail only once they are flushed.
  for (const std::uint64_t rows : {23, 20'000}) {
    save_lines(folder.path("lines.npy"), rows);
    job.reset();
    const auto before = folder.snapshot();
    const auto fill = [&](std::uint64_t rows_done, std::uint64_t) {
      if (rows_done > 0) fill_disk_under_files_in(folder.path("out"));
      return true;
    };
    EXPECT_ERROR(IO, "sums.npy': No space left on device",
                 job.run_batches(stream, {.sinks = {{"lines", {[](auto, auto) {}}}},
                                          .out_dir = folder.path("out"),
                                          .progress = fill}));
    EXPECT_TRUE(folder.snapshot() == before);
  }
  EXPECT_EQ(job.run_batches(stream, {.out_dir = folder.path("out")}).saved.size(), 3);
}

TEST_F(Batches, RefuseACallbackThatWouldWaitForItsOwnJob) {
  Job job = open(kLinesJob);
  const auto meddle = [&](auto...) { return job.buffer("histogram").size() != 0; };
  for (const BatchOptions& options :
       {BatchOptions{.sources = {{"lines", {{GANTRY_DTYPE_INT32, {2, 3}}, meddle}}}},
        BatchOptions{.sinks = {{"sums", {meddle}}}}, BatchOptions{.progress = meddle}}) {
    EXPECT_ERROR(INVALID_ARGUMENT, "none of its methods but set()",
                 job.run_batches(stream, options));
  }
  Job other = open(kLinesJob);
  const auto use_other = [&](auto...) { return other.run_batches(stream).rows == 23; };
  EXPECT_EQ(job.run_batches(device.create_stream(), {.progress = use_other}).rows, 23);
}

TEST_F(Batches, RefuseWhatHasNoOneMeaning) {
  std::string fortran = folder.read("lines.npy");
  folder.write("fortran.npy", fortran.replace(fortran.find("False"), 5, "True "));
  save(folder.path("grey.png"), array_of<std::uint8_t>({23, 1}, std::vector<std::uint8_t>(23)));
  const std::string start = "programs: [k.cl]\nbuffers:\n  a: {file: lines.npy, shape: [h, w]}\n";
  const std::string batch = "\nbatch: {over: h, size: 4}";
  const std::pair<std::string, std::string> cases[] = {
      {"batch: {over: hh, size: 4}", "no buffer's shape starts with 'hh'; did you mean 'h'?"},
      {"batch: {over: h}", "'size' is missing"},
      {"batch: {over: h, size: 0}", "at least 1"},
      {"batch: {over: h, size: h/2}", "cannot depend on it"},
      {"batch: {over: h/2, size: 1}", "expected the name"},
      {"  b: {dtype: int8, shape: [h/2]}" + batch, "only alone and first"},
      {"  b: {dtype: int8, shape: [w, h]}" + batch, "only alone and first"},
      {"  b: {dtype: int8, shape: [1], fill: h}" + batch, "no buffer can start with it"},
      {"  b: {dtype: int8, shape: [h], values: [1]}" + batch, "cannot have 'values'"},
      {"  b: {file: fortran.npy, shape: [h, w]}" + batch, "Fortran order"},
      {"  b: {file: grey.png, shape: [h, 1]}" + batch, "a PNG file cannot be streamed"},
      {"outputs: {a: a.csv}" + batch, ".csv files are not supported"},
      {"steps: [{kernel: add, global: [h], local: [2], args: [a, 1]}]" + batch,
       "in a batch with h = 3"}};
  for (const auto& [text, cause] : cases) {
    EXPECT_THAT(
        failure_of([&] { open(start + text).run_batches(stream, {.out_dir = folder.path()}); }),
        testing::AllOf(HasSubstr("job.yaml:4:"), HasSubstr(cause)));
  }
  EXPECT_ERROR(CONFIG, "the histogram of the last batch alone",
               open(start +
                    "  b: {dtype: uint32, shape: [4]}\nsteps: [{op: histogram, args: [b, a]}]\n"
                    "outputs: {b: b.npy}" +
                    batch));
}

TEST_F(Batches, RefuseTheHostsMistakes) {
  Job job = open(kLinesJob);
  const std::vector<int> lines = numbers(2);
  std::array<std::byte, 20> small{};
  const std::pair<BatchOptions, std::string> cases[] = {
      {{.sources = {{"line", source_of(lines)}}}, "did you mean 'lines'?"},
      {{.sources = {{"histogram", source_of(lines)}}}, "it is resident"},
      {{.sources = {{"lines", {{GANTRY_DTYPE_INT8, {2, 3}}, source_of(lines).read}}}},
       "holds int8"},
      {{.sinks = {{"sums", {}}}}, "has no function"},
      {{.sinks = {{"sums", RowSink::to_memory(small)}}}, "has 20 bytes"},
      {{.bindings = {{"sums", device.allocate<int>(23)}}}, "it is streamed"}};
  for (const auto& bad : cases) {
    EXPECT_THAT(failure_of([&] { job.run_batches(stream, bad.first); }), HasSubstr(bad.second));
  }
  EXPECT_ERROR(INVALID_ARGUMENT, "no 'batch'", open(kChainJob).run_batches(stream));
}

}  // namespace
}  // namespace gantry::test
