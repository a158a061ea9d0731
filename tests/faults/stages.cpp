#include "stages.hpp"

#include "common/scratch.hpp"
#include "gantry/bundle.hpp"
#include "gantry/compile.hpp"
#include "gantry/job.hpp"
#include "jobs/arrays.hpp"

namespace gantry::test {
namespace {

constexpr int kSum = kCount * (kCount - 1) / 2;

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

void load_bundle(const Rig& rig, const Device& device) {
  static const std::string bytes = compile(Runtime(rig.config), kSource).bytes;
  require(Bundle::from_bytes(bytes).kernels().size() == 2, "two kernels");
  const Buffer y = device.upload(counting_from(0));
  device.create_stream().launch(device.build(bytes).kernel("add"), kAll, y, y, 5);
  require(y.read<int>() == counting_from(5), "a launch from a bundle");
}

struct JobFolder : ScratchFolder {
  JobFolder() {
    write("add.cl", kSource);
    save(path("x.npy"), array_of({kCount}, counting_from(0)));
    write("job.yaml", R"(
programs: [add.cl]
buffers: {x: {file: x.npy, shape: [n]}, y: {dtype: int32, shape: [n]}}
steps: [{kernel: add, global: [n], args: [y, x, 6]}]
batch: {over: n, size: 128}
outputs: {y: y.bin, x: new/x.bin}
)");
  }
};

const JobFolder& job_folder() {
  static const JobFolder folder;
  return folder;
}

// `run` saves its outputs under the folder that it is given: one over an old file, one in a new
// folder.
template <typename Run>
void check_job_output(const Run& run) {
  using Files = std::map<std::string, std::string>;
  const ScratchFolder out;
  out.write("y.bin", "old");
  try {
    run(out.path());
  } catch (const std::exception&) {
    const Failure failure = current_failure();
    require(failure.status != GANTRY_ERROR_INTERNAL, std::string("not: ") + failure.message);
    require(out.snapshot() == Files{{"y.bin", "old"}}, "a failed job to change no file");
    throw Error(failure.status, failure.message);
  }
  require(out.snapshot().size() == 3 && out.read("new/x.bin") == bytes_of(counting_from(0)) &&
              out.read("y.bin") == bytes_of(counting_from(6)),
          "the job's outputs, and no other file");
}

void run_job(const Rig& /*rig*/, const Device& device) {
  check_job_output([&](const std::string& out) {
    Job job(device, job_folder().path("job.yaml"));
    job.run(device.create_stream());
    save_arrays(job.read_outputs(out));
  });
}

void stream_job(const Rig& /*rig*/, const Device& device) {
  check_job_output([&](const std::string& out) {
    Job(device, job_folder().path("job.yaml"))
        .run_batches(device.create_stream(), {.out_dir = out});
  });
}

void run_job_bundle(const Rig& rig, const Device& device) {
  static const std::string bytes =
      compile_job(Runtime(rig.config), job_folder().path("job.yaml")).bytes;
  check_job_output([&](const std::string& out) {
    Job::from_bytes(device, bytes, {}, job_folder().path("job.gbundle"))
        .run_batches(device.create_stream(), {.out_dir = out});
  });
}

// `device` plays the host, and lends its own objects to another runtime.
void adopt_and_wrap(const Rig& rig, const Device& device) {
  const Buffer lent = device.upload(counting_from(0));
  const Stream stream = device.create_stream();
  std::vector<NativeHandle> queue;
  queue.reserve(rig.handles.queue.size());
  for (const char* name : rig.handles.queue) queue.emplace_back(name, stream.native(name));
  std::vector<NativeHandle> whole = queue;
  for (const char* name : rig.handles.device) whole.emplace_back(name, device.native(name));
  const auto [allocation, offset] = lent.native(rig.handles.memory);
  std::vector<NativeHandle> memory = rig.handles.memory_facts;
  memory.emplace_back(rig.handles.memory, allocation);

  const Device adopted = Runtime(rig.config).adopt(rig.backend, whole);
  const std::uint64_t first = offset / sizeof(int);
  const Buffer wrapped = adopted.wrap(memory, GANTRY_DTYPE_INT32, first + kCount);
  adopted.adopt_stream(queue).fill(wrapped.view(first, kCount), 7).wait();
  require(lent.read<int>() == std::vector(kCount, 7), "a fill of the lent memory");
}

void transfer_in_pieces(const Rig& /*rig*/, const Device& device) {
  static const std::vector<int> sent = counting_from(0, (2 << 20) + 1);
  std::vector<int> received(sent.size());
  const Buffer large = device.allocate<int>(sent.size());
  device.create_stream().upload(large, sent).download(large, received).wait();
  require(received == sent, "a large round trip");
  require(device.memory_statistics(GANTRY_MEMORY_PINNED).held_bytes > 0, "pinned memory in use");
}

}  // namespace

const Stage kOpen{"open", open_again};
const Stage kCopy{"copy", copy_and_call_back};
const Stage kLaunch{"launch", build_and_launch};
const Stage kPrint{"print", print};
const Stage kReplay{"replay", replay_graph};
const Stage kOperation{"run an operation", run_operation};
const Stage kBundle{"load a bundle", load_bundle};
const Stage kJob{"run a job", run_job};
const Stage kStreamedJob{"stream a job", stream_job};
const Stage kJobBundle{"run a job's bundle", run_job_bundle};
const Stage kInterop{"adopt and wrap", adopt_and_wrap};
const Stage kStagedTransfer{"transfer in pieces", transfer_in_pieces};

}  // namespace gantry::test
