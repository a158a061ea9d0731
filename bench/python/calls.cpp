// Times calls through the C and C++ APIs for calls.py, which does the same through Python.
//
//   gantry-bench-calls FOLDER COUNT    FOLDER holds calls.py's kernel and job.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <string>
#include <vector>

#include "gantry/gantry.h"
#include "gantry/gantry.hpp"
#include "gantry/job.hpp"

namespace {

using gantry::check;

// The best of several batches, each of which ends with a wait for the stream.
template <typename Call>
double seconds_per_call(const gantry::Stream& stream, const Call& call) {
  const auto time_batch = [&](int calls) {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < calls; ++i) call();
    stream.wait();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / calls;
  };
  time_batch(1);
  const int calls = static_cast<int>(std::clamp(2e-3 / time_batch(2), 1.0, 1000.0));
  double best = time_batch(calls);
  for (int round = 1; round < 7; ++round) best = std::min(best, time_batch(calls));
  return best;
}

class Calls {
 public:
  Calls(const std::string& folder, std::uint64_t count)
      : source_(folder + "/saxpy.cl"),
        count_(count),
        job_(device_, folder + "/job.yaml", {.params = {{"n", std::to_string(count)}}}) {
    graph_.launch(saxpy_, {.global = {count_}}, y_, x_, 2.0F);
  }

  void time_work() {
    const gantry_range range{.dimensions = 1, .global = {count_}};
    const std::array<gantry_argument, 3> arguments{
        {{.buffer = y_.handle()}, {.buffer = x_.handle()}, two_}};
    const auto c_launch = [&] {
      check(gantry_stream_launch(c_stream_, saxpy_.handle(), &range, 0, arguments.data(), 3));
    };
    const auto launch = [&] { stream_.launch(saxpy_, {.global = {count_}}, y_, x_, 2.0F); };
    row("launch", c_launch, launch);
    row(
        "launch, wait", [&] { c_launch(), check(gantry_stream_wait(c_stream_)); },
        [&] { launch(), stream_.wait(); });
    const std::array<gantry_array, 2> operands{{{y_.handle()}, {x_.handle()}}};
    row(
        "operation",
        [&] { check(gantry_stream_run(c_stream_, "convert", operands.data(), 2, nullptr, 0)); },
        [&] { stream_.run("convert", {y_, x_}); });
    row(
        "replay", [&] { check(gantry_stream_replay(c_stream_, graph_.handle())); },
        [&] { stream_.replay(graph_); });
    row(
        "set_argument", [&] { check(gantry_graph_set_argument(graph_.handle(), 0, 2, &two_)); },
        [&] { graph_.set_argument(0, 2, 2.0F); });
    cpp_row("job, wait", [&] { job_.run(stream_), stream_.wait(); });
  }

  void time_memory() {
    const gantry_host_array host{host_.data(), count_ * sizeof(float), GANTRY_DTYPE_FLOAT32};
    row(
        "allocate, free",
        [&] {
          gantry_buffer* buffer = nullptr;
          check(gantry_device_allocate(device_.handle(), GANTRY_MEMORY_DEVICE, host.dtype, count_,
                                       &buffer));
          gantry_buffer_release(buffer);
        },
        [&] { device_.allocate<float>(count_); });
    row(
        "view",
        [&] {
          gantry_buffer* view = nullptr;
          check(gantry_buffer_view(x_.handle(), 1, 8, &view));
          gantry_buffer_release(view);
        },
        [&] { x_.view(1, 8); });
    cpp_row("new array", [&] { device_.upload(host_); });
    cpp_row("new host array", [&] { y_.read<float>(); });
    row("write", [&] { check(gantry_buffer_write(x_.handle(), host)); }, [&] { x_.write(host_); });
    row("read", [&] { check(gantry_buffer_read(x_.handle(), host)); }, [&] { x_.read(host_); });
    row(
        "upload", [&] { check(gantry_stream_upload(c_stream_, x_.handle(), host)); },
        [&] { stream_.upload(x_, host_); });
    row(
        "download", [&] { check(gantry_stream_download(c_stream_, x_.handle(), host)); },
        [&] { stream_.download(x_, host_); });
    row(
        "copy", [&] { check(gantry_stream_copy(c_stream_, y_.handle(), x_.handle())); },
        [&] { stream_.copy(y_, x_); });
    row(
        "fill", [&] { check(gantry_stream_fill(c_stream_, y_.handle(), &two_)); },
        [&] { stream_.fill(y_, 2.0F); });
  }

  void time_the_rest() {
    row(
        "event, wait",
        [&] {
          gantry_event* event = nullptr;
          check(gantry_stream_record(c_stream_, false, &event));
          check(gantry_event_wait(event));
          gantry_event_release(event);
        },
        [&] { stream_.record().wait(); });
    row(
        "callback, wait",
        [&] {
          check(gantry_stream_call(c_stream_, [](void*, const gantry_error*) {}, nullptr));
          check(gantry_stream_wait(c_stream_));
        },
        [&] { stream_.call([](const gantry::Error*) {}).wait(); });
    row(
        "synchronize", [&] { check(gantry_device_synchronize(device_.handle())); },
        [&] { device_.synchronize(); });
    cpp_row("build, cached", [&] { device_.build_file(source_); });
    cpp_row("runtime", [] { const gantry::Runtime runtime; });
  }

 private:
  template <typename Cpp>
  void cpp_row(const char* name, const Cpp& call) const {
    fmt::print("{}\tC++\t{}\n", name, seconds_per_call(stream_, call));
  }
  template <typename C, typename Cpp>
  void row(const char* name, const C& c_call, const Cpp& cpp_call) const {
    fmt::print("{}\tC\t{}\n", name, seconds_per_call(stream_, c_call));
    cpp_row(name, cpp_call);
  }

  std::string source_;
  std::uint64_t count_;
  gantry::Device device_ = gantry::Runtime().device();
  gantry::Stream stream_ = device_.stream();
  gantry_stream* c_stream_ = stream_.handle();
  std::vector<float> host_ = std::vector<float>(count_, 1.0F);
  gantry::Buffer x_ = device_.upload(host_);
  gantry::Buffer y_ = device_.upload(host_);
  gantry::Kernel saxpy_ = device_.build_file(source_).kernel("saxpy");
  gantry::Graph graph_ = device_.graph();
  gantry::Job job_;
  gantry_argument two_{.kind = GANTRY_ARGUMENT_REAL, .real = 2};
};

}  // namespace

int main(int count, char** arguments) try {
  if (count != 3) throw std::invalid_argument("usage: gantry-bench-calls FOLDER COUNT");
  Calls calls(arguments[1], std::stoull(arguments[2]));
  calls.time_work();
  calls.time_memory();
  calls.time_the_rest();
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
