#include "scenario.hpp"

#include <fmt/core.h>

#include <cstdio>
#include <functional>
#include <stdexcept>
#include <vector>

#include "common/scratch.hpp"
#include "gantry/gantry.hpp"
#include "gantry/job.hpp"

namespace gantry::test {
namespace {

// Returns whether the stage made that many calls.
bool fail_call(const Rig& rig, const Stage& stage, long call) {
  const Device device = Runtime(rig.config).device(rig.backend);
  bool has_failed = false;
  rig.saboteur.arm(call);
  try {
    stage.run(rig, device);
  } catch (const Error&) {
    has_failed = true;
  }
  const bool has_struck = rig.saboteur.disarm();
  require(has_struck || !has_failed, "no error without a cause");
  stage.run(rig, device);
  require(device.memory_statistics().used_buffers == 0, "no buffer to be left");
  return has_struck;
}

void sweep(const Rig& rig, const Stage& stage) {
  long failed = 0;
  const auto call = [&] { return 1 + failed * rig.stride; };
  try {
    stage.run(rig, Runtime(rig.config).device(rig.backend));  // Fills the disk cache.
    for (const long live = rig.saboteur.live_objects;; ++failed) {
      const bool has_struck = fail_call(rig, stage, call());
      const long leaked = rig.saboteur.live_objects - live;
      require(leaked == 0, fmt::format("no leak, not {}", leaked));
      if (!has_struck) break;
    }
    require(failed > 0, "a call to fail");
  } catch (const std::exception& error) {
    throw std::logic_error(fmt::format("{}, call {}: {}", stage.name, call(), error.what()));
  }
  fmt::print("{}: failed {} calls to {}\n", rig.backend, failed, stage.name);
  std::fflush(stdout);
}

constexpr const char* kSumJob = R"(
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
  Job job = Job::from_bytes(device, kSumJob);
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

void fail_each_call(const Rig& rig, const std::vector<Stage>& stages) {
  for (const Stage& stage : stages) sweep(rig, stage);
}

void lose_device(const Rig& rig, const std::string& advice) {
  const Runtime runtime(rig.config);
  const long live = rig.saboteur.live_objects;
  {
    const Device device = runtime.device(rig.backend);
    fail_every_path(rig, device, advice);
    kLaunch.run({"cpu", rig.saboteur}, runtime.device("cpu"));
    failure_of([&] { runtime.remove_device(device); });  // It waits, and may report the loss again.
  }
  require(rig.saboteur.live_objects == live, "a lost device to leave nothing");
  rig.saboteur.is_lost = false;
  kLaunch.run(rig, runtime.device(rig.backend));
}

}  // namespace gantry::test
