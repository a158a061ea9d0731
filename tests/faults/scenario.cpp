#include "scenario.hpp"

#include <fmt/core.h>

#include <cstdio>
#include <functional>
#include <numeric>
#include <stdexcept>
#include <vector>

#include "common/scratch.hpp"
#include "gantry/gantry.hpp"
#include "gantry/job.hpp"

namespace gantry::test {
namespace {

constexpr int kCount = 256;
constexpr int kSum = kCount * (kCount - 1) / 2;
const Range kAll{.global = {kCount}};

constexpr const char* kSource = R"(
kernel void add(global int* y, global const int* x, int n) {
  y[get_global_id(0)] = x[get_global_id(0)] + n;
}
kernel void say(int n) { printf("%d;", n); })";

void require(bool holds, const std::string& what) {
  if (!holds) throw std::logic_error("expected " + what);
}

std::vector<int> counting_from(int first) {
  std::vector<int> values(kCount);
  std::iota(values.begin(), values.end(), first);
  return values;
}

// Each stage has a stream of its own, declared after what it borrows: dropping it waits.
void open_again(const Rig& rig, const Device& /*device*/) {
  const Device other = Runtime(rig.config).device(rig.backend);
  require(other.upload(counting_from(1)).read<int>() == counting_from(1), "a round trip");
}

void copy_and_call_back(const Rig& /*rig*/, const Device& device) {
  const std::vector<int> sent = counting_from(2);
  std::vector<int> received(kCount);
  int calls = 0;
  const Stream first = device.create_stream();
  const Stream second = device.create_stream();
  const Buffer x = first.allocate(GANTRY_DTYPE_INT32, kCount);
  const Buffer y = device.allocate<int>(kCount);
  const Buffer pinned = device.allocate<int>(kCount, GANTRY_MEMORY_PINNED);
  const Event start = first.record_timed();
  const Event end = first.upload(x, sent).copy(y, x).fill(x, 7).record_timed();
  second.wait_for(end).copy(pinned, y).download(pinned, received);
  second.call([&](const Error* failure) {
    if (failure == nullptr && received == sent) ++calls;
  });
  second.wait();
  require(calls == 1, "one callback, after the copies");
  require(end.seconds_since(start) >= 0, "a time");
  require(x.read<int>() == std::vector(kCount, 7), "a fill");
}

void build_and_launch(const Rig& rig, const Device& device) {
  const Kernel add = device.build(kSource).kernel("add");
  const Buffer y = device.allocate<int>(kCount);
  const Stream stream = device.create_stream();
  stream.launch(add, kAll, y, device.upload(counting_from(0)), 1).launch(add, kAll, y, y, 2);
  require(y.read<int>() == counting_from(3) || !rig.runs_kernels, "two launches");
}

void print(const Rig& rig, const Device& device) {
  static std::string printed;
  static auto receiver = [](std::string_view text) { printed += text; };
  printed.clear();
  device.redirect_printf(&receiver);
  const Kernel say = device.build(kSource).kernel("say");
  device.create_stream().launch(say, {{1}}, 1).launch(say, {{1}}, 2).wait();
  require(printed == "1;2;" || !rig.runs_kernels, "printed text");
}

void replay_graph(const Rig& rig, const Device& device) {
  const Kernel add = device.build(kSource).kernel("add");
  const Buffer x = device.allocate<int>(kCount);
  const Buffer y = device.allocate<int>(kCount);
  const Buffer z = device.allocate<int>(kCount);
  const Stream stream = device.create_stream();
  const Graph graph(device);
  const Buffer between = graph.temporary<int>(kCount);
  graph.fill(x, 1).launch(add, kAll, between, x, 10).launch(add, kAll, y, between, 100).copy(z, y);
  for (const int n : {10, 20}) {
    stream.replay(graph.set_argument(1, 2, n));
    require(z.read<int>() == std::vector(kCount, 101 + n) || !rig.runs_kernels, "a replay");
  }
  graph.clear();
  require(graph.step_count() == 0, "no steps");
}

void run_operation(const Rig& rig, const Device& device) {
  const Buffer sum = device.allocate<int>(1);
  const Stream stream = device.create_stream();
  stream.run("reduce", {sum, device.upload(counting_from(0))});
  require(sum.read<int>()[0] == kSum || !rig.runs_kernels, "a sum");
}

using Stage = void (*)(const Rig&, const Device&);

// Returns whether the stage made that many calls.
bool fail_call(const Rig& rig, Stage stage, long call) {
  const Device device = Runtime(rig.config).device(rig.backend);
  bool has_failed = false;
  rig.saboteur.arm(call);
  try {
    stage(rig, device);
  } catch (const Error&) {
    has_failed = true;
  }
  const bool has_struck = rig.saboteur.disarm();
  require(has_struck || !has_failed, "no error without a cause");
  stage(rig, device);
  require(device.memory_statistics().used_buffers == 0, "no buffer to be left");
  return has_struck;
}

void sweep(const Rig& rig, const char* name, Stage stage) {
  long call = 0;
  try {
    stage(rig, Runtime(rig.config).device(rig.backend));  // Fills the disk cache.
    const long live = rig.saboteur.live_objects;
    for (bool has_struck = true; has_struck;) {
      has_struck = fail_call(rig, stage, ++call);
      const long leaked = rig.saboteur.live_objects - live;
      require(leaked == 0, fmt::format("no leak, not {}", leaked));
    }
    require(call > 1, "a call to fail");
  } catch (const std::exception& error) {
    throw std::logic_error(fmt::format("{}, call {}: {}", name, call, error.what()));
  }
  fmt::print("{}: failed {} calls to {}\n", rig.backend, call - 1, name);
  std::fflush(stdout);
}

constexpr const char* kJob = R"(
buffers:
  x: {dtype: int32, shape: [256], fill: 1}
  sum: {dtype: int32, shape: [1]}
steps: [{op: reduce, args: [sum, x]}]
outputs: {sum: sum.npy}
)";

// A stream with a launch that nobody has waited for.
struct Busy {
  Busy(const Device& device, const Kernel& add)
      : stream(device.create_stream()),
        x(device.upload(counting_from(0))),
        launched(stream.launch(add, kAll, x, x, 1).record()) {}

  Stream stream;
  Buffer x;
  Event launched;
};

void fail_every_path(const Rig& rig, const Device& device, const std::string& advice) {
  const Kernel add = device.build(kSource).kernel("add");
  const Buffer y = device.allocate<int>(kCount);
  const Graph graph = device.graph().fill(y, 1).launch(add, kAll, y, y, 1).fill(y.view(0, 1), 0);
  Job job = Job::from_bytes(device, kJob);
  job.run(device.stream());
  device.stream().replay(graph).launch(add, kAll, y, y, 1).wait();

  std::vector<int> host(kCount);
  std::string told;
  const std::vector<std::pair<const char*, std::function<void(const Busy&)>>> paths{
      {"a wait", [](const Busy& busy) { busy.stream.wait(); }},
      {"an event", [](const Busy& busy) { busy.launched.wait(); }},
      {"a read", [](const Busy& busy) { busy.x.read<int>(); }},
      {"a mapping", [](const Busy& busy) { busy.x.map<int>(); }},
      {"a download", [&](const Busy& busy) { busy.stream.download(busy.x, host).wait(); }},
      {"a graph", [&](const Busy& busy) { busy.stream.replay(graph).wait(); }},
      {"an operation",
       [&](const Busy& busy) { busy.stream.run("reduce", {y.view(0, 1), busy.x}).wait(); }},
      {"a job",
       [&](const Busy& busy) {
         job.run(busy.stream);
         job.read_outputs(".");
       }},
      {"a new stream and buffer",
       [&](const Busy&) {
         const Buffer fresh = device.allocate<int>(1 << 16);
         device.create_stream().fill(fresh, 1).wait();
       }},
      {"another device's stream",
       [](const Busy& busy) { Runtime().device("cpu").stream().wait_for(busy.launched).wait(); }},
      {"a callback",
       [&](const Busy& busy) {
         busy.stream.call(
             [&](const Error* error) { told = error != nullptr ? error->what() : ""; });
         busy.stream.wait();
       }},
      {"the device's wait", [&](const Busy&) { device.synchronize(); }}};
  std::vector<Busy> streams;
  while (streams.size() < paths.size()) streams.emplace_back(device, add);

  rig.saboteur.is_lost = true;
  for (std::size_t i = 0; i < paths.size(); ++i) {
    const std::string message = failure_of([&] { paths[i].second(streams[i]); });
    require(message.find(advice) != std::string::npos,
            fmt::format("advice from {}, not: {}", paths[i].first, message));
  }
  require(told.find(advice) != std::string::npos, "the callback to be told");
}

}  // namespace

void fail_each_call(const Rig& rig) {
  sweep(rig, "open", open_again);
  sweep(rig, "copy", copy_and_call_back);
  sweep(rig, "launch", build_and_launch);
  sweep(rig, "print", print);
  sweep(rig, "replay", replay_graph);
  sweep(rig, "run an operation", run_operation);
}

void lose_device(const Rig& rig, const std::string& advice) {
  const Runtime runtime(rig.config);
  const long live = rig.saboteur.live_objects;
  {
    const Device device = runtime.device(rig.backend);
    fail_every_path(rig, device, advice);
    build_and_launch({"cpu", rig.saboteur}, runtime.device("cpu"));
    failure_of([&] { runtime.remove_device(device); });  // It waits, and may report the loss again.
  }
  require(rig.saboteur.live_objects == live, "a lost device to leave nothing");
  rig.saboteur.is_lost = false;
  build_and_launch(rig, runtime.device(rig.backend));
}

}  // namespace gantry::test
