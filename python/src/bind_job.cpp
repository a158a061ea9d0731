// Job, and the files that jobs read and write.
#include <cstring>

#include "arrays.hpp"
#include "batches.hpp"
#include "bindings.hpp"
#include "call.hpp"
#include "reports.hpp"

namespace gantry::python {
namespace {

using BindingsLike = As<"collections.abc.Mapping[str, gantry.hints.ArrayLike]">;
using EndsLike = As<"collections.abc.Mapping[str, typing.Any]">;
using InputsLike = As<"collections.abc.Mapping[str, gantry.hints.PathLike]">;
using ParamsLike = As<"collections.abc.Mapping[str, float]">;

struct JobObject : MoveOnly {
  JobObject(DeviceRef owner, Job made)
      : device(std::move(owner)), job(std::make_unique<Job>(std::move(made))) {}
  JobObject(JobObject&&) = default;
  ~JobObject() {
    if (is_exiting()) std::ignore = job.release();  // As a Held is kept.
    if (job) unlocked([&] { job.reset(); });
  }

  DeviceRef device;
  std::shared_ptr<Timeline> last_timeline;  // The job keeps that stream open.
  std::unique_ptr<Job> job;
  std::shared_ptr<Pace> pace = std::make_shared<Pace>();
  // Those that have been set, for the weight of a run.
  std::map<std::string, std::uint64_t> whole_params;
};

std::map<std::string, std::string> texts_by_name(nb::handle mapping,
                                                 std::string (*convert)(nb::handle)) {
  std::map<std::string, std::string> texts;
  for (const std::string& name : texts_from(mapping)) texts[name] = convert(mapping[name.c_str()]);
  return texts;
}

JobOptions job_options_from(nb::handle params, nb::handle inputs, nb::handle keep, bool fuse) {
  return {texts_by_name(params, setting_from), texts_by_name(inputs, path_from), texts_from(keep),
          fuse};
}

// A job says nothing of which buffers it writes.
std::vector<Binding> bindings_from(Call& call, nb::handle mapping) {
  std::vector<Binding> bindings;
  for (std::string& name : texts_from(mapping)) {
    const ArrayObject& array = call.array(mapping[name.c_str()], Access::Write, name.c_str());
    call.weigh(array.buffer.size());
    // As in a copy, a flat array suits any shape of its size.
    bindings.push_back(
        {std::move(name), array.buffer, array.shape.size() > 1 ? array.shape : Shape{}});
  }
  return bindings;
}

void set_param(JobObject& self, const nb::str& name, const As<"float">& value) {
  const std::string text = text_from(name);
  if (PyIndex_Check(value.ptr()) == 0)
    return self.job->set(text, nb::cast<double>(nb::float_(value)));
  std::int64_t whole = 0;
  if (nb::try_cast(nb::int_(value), whole)) {
    self.job->set(text, whole);
  } else {
    self.job->set(text, size_from(value, "a param"));
  }
  self.whole_params[text] = whole;
}

StreamHint run_job(JobObject& self, const BindingsLike& mapping, const StreamHint& stream) {
  Call call(self.device, stream, "the job");
  unlocked(
      [&, bindings = bindings_from(call, mapping)] { self.job->run(call.stream(), bindings); });
  for (const auto& [name, value] : self.whole_params) call.weigh(value);
  const auto earlier = std::exchange(self.last_timeline, call.target().timeline);
  call.end(self.pace);
  return stream.is_none() ? nb::cast(call.target()) : nb::borrow(stream);
}

As<"gantry.BatchReport"> run_batches(
    const JobObject& self, const EndsLike& sources, const EndsLike& sinks,
    const BindingsLike& bindings, const PathLike& out_dir,
    const As<"collections.abc.Callable[[int, int], object]">& progress, const StreamHint& stream) {
  const InterpreterLease lease;
  Call call(self.device, stream, "the job");
  std::vector<nb::object> kept;
  BatchOptions options{.bindings = bindings_from(call, bindings),
                       .progress = progress_of(progress)};
  if (!out_dir.is_none()) options.out_dir = path_from(out_dir);
  for (const std::string& name : texts_from(sources)) {
    const nb::object given = kept.emplace_back(sources[name.c_str()]);
    options.sources[name] = row_source(given, kept);
  }
  for (const std::string& name : texts_from(sinks)) {
    const nb::object given = kept.emplace_back(sinks[name.c_str()]);
    options.sinks[name] = row_sink(name, given, kept);
  }
  const BatchReport done = unlocked([&] { return self.job->run_batches(call.stream(), options); });
  call.end();
  nb::list saved;
  for (const SavedArray& file : done.saved) saved.append(to_str(file.path));
  return report("BatchReport", done.is_cancelled, done.rows, done.batches, done.compute_seconds,
                saved);
}

ArrayObject job_array(const JobObject& self, const nb::str& name) {
  auto [buffer, layout] = unlocked([&, text = text_from(name)] {
    return std::pair(self.job->buffer(text), self.job->layout(text));
  });
  Buffer typed = buffer.dtype() == layout.dtype ? buffer : buffer.reinterpret(layout.dtype);
  return make_array(self.device, std::move(typed), std::move(layout.shape), {layout.dtype});
}

std::vector<ArrayFile> read_outputs(const JobObject& self, nb::handle folder) {
  self.device->outlast_long_work();
  return unlocked([&, path = path_from(folder)] { return self.job->read_outputs(path); });
}

void save_files(const As<"collections.abc.Mapping[typing.Any, gantry.hints.Data]">& arrays) {
  std::vector<ArrayFile> files;
  for (const nb::handle path : arrays) {
    const Foreign values = Foreign::values_of(arrays[path]);
    if (values.element.record) refuse("an array of records cannot be saved");
    files.push_back({path_from(path), NdArray({values.element.dtype, values.shape})});
    std::memcpy(files.back().array.bytes().data(), values.data, values.bytes());
  }
  unlocked([&] { save_arrays(files); });
}

void bind_job_results(nb::class_<JobObject>& job) {
  job.def("__getitem__", job_array,
          "One of the job's buffers, once it has been prepared or run. Not a temporary.")
      .def(
          "layout",
          [](const JobObject& self,
             const nb::str& name) -> As<"tuple[tuple[int, ...], numpy.dtype[typing.Any]]"> {
            const ArrayLayout layout =
                unlocked([&, text = text_from(name)] { return self.job->layout(text); });
            return nb::make_tuple(to_tuple(layout.shape), Element{layout.dtype}.numpy_dtype());
          },
          "name"_a, "The shape and dtype of any of its buffers.")
      .def(
          "summary",
          [](const JobObject& self) {
            return summary_report(unlocked([&] { return self.job->summary(); }));
          },
          "What was fused, and why not otherwise.")
      .def(
          "warnings",
          [](const JobObject& self) -> StrList {
            return to_list(unlocked([&] { return self.job->warnings(); }));
          },
          "What the compiler said of its programs.")
      .def(
          "check_outputs",
          [](const JobObject& self, const PathLike& folder) {
            unlocked([&, path = path_from(folder)] { self.job->check_outputs(path); });
          },
          "folder"_a = ".", "Fails now if the outputs could not be saved under `folder` later.")
      .def(
          "read_outputs", [](const JobObject& self) -> As<"dict[str, gantry.hints.NDArray]"> {
            nb::dict outputs;
            for (const auto& [path, array] : read_outputs(self, nb::str("")))
              outputs[to_str(path)] = to_numpy(array.layout(), array.bytes());
            return nb::object(outputs);
          },
          "Waits for the last run, and gives each output by the name of its file.")
      .def(
          "save_outputs",
          [](const JobObject& self, const PathLike& folder) {
            unlocked([files = read_outputs(self, folder)] { save_arrays(files); });
          },
          "folder"_a = ".", "Waits for the last run, and writes every output whole, or none.");
}

void bind_job_functions(nb::module_& module) {
  module.def(
      "load_array", [](const PathLike& path) -> As<"gantry.hints.NDArray"> {
        const NdArray array = unlocked([file = path_from(path)] { return load_array(file); });
        return to_numpy(array.layout(), array.bytes());
      },
      "path"_a, "Reads a .npy, PNG or JPEG file.");
  module.def(
      "save_arrays", save_files, "arrays"_a,
      "Writes each array to its path, as .npy, PNG or raw bytes: all of them whole, or none.");
  module.def(
      "compile_job",
      [](const RuntimeObject& runtime, const PathLike& path, const Strings& targets,
         const ParamsLike& params, const InputsLike& inputs, const Strings& keep,
         bool fuse) -> As<"gantry.Compiled"> {
        return to_report(
            unlocked([&, file = path_from(path), list = texts_from(targets, setting_from),
                      options = job_options_from(params, inputs, keep, fuse)] {
              return compile_job(runtime.runtime, file, list, options);
            }));
      },
      "runtime"_a, "path"_a, nb::kw_only(), "targets"_a = nb::none(), "params"_a = nb::none(),
      "inputs"_a = nb::none(), "keep"_a = nb::none(), "fuse"_a = true,
      "Makes a bundle of a job, planned for the sizes that it has with these options.");
}

}  // namespace

void bind_job(nb::module_& module) {
  nb::class_<JobObject> job(module, "Job", nb::is_final(),
                            "A job file or bundle, the same that `gantry run` takes.");
  job.def(
         "__init__",
         [](JobObject* self, Self<DeviceObject> device, const PathLike& path,
            const ParamsLike& params, const InputsLike& inputs, const Strings& keep, bool fuse) {
           new (self)
               JobObject(device, unlocked([&, file = path_from(path),
                                           options = job_options_from(params, inputs, keep, fuse)] {
                           return Job(device.p->device, file, options);
                         }));
         },
         "device"_a, "path"_a, nb::kw_only(), "params"_a = nb::none(), "inputs"_a = nb::none(),
         "keep"_a = nb::none(), "fuse"_a = true,
         "Reads the job and builds its programs.\n\n"
         "`inputs` gives buffers other files. `keep` names buffers that are not to be temporaries.")
      .def_static(
          "from_bytes",
          [](Self<DeviceObject> device, const BytesLike& data, const ParamsLike& params,
             const InputsLike& inputs, const Strings& keep, bool fuse, const PathLike& path) {
            return JobObject(device,
                             unlocked([&, bytes = bytes_from(data), file = path_from(path),
                                       options = job_options_from(params, inputs, keep, fuse)] {
                               return Job::from_bytes(device.p->device, bytes, options, file);
                             }));
          },
          "device"_a, "data"_a, nb::kw_only(), "params"_a = nb::none(), "inputs"_a = nb::none(),
          "keep"_a = nb::none(), "fuse"_a = true, "path"_a = "<job>",
          "The same for YAML text or a bundle's bytes. Files are sought beside `path`.")
      .def_prop_ro("device",
                   [](const JobObject& self) -> DeviceHint { return self.device.object(); })
      .def("set", set_param, "name"_a, "value"_a,
           "Changes a param for the next run. It never waits.")
      .def(
          "prepare",
          [](const JobObject& self, const BindingsLike& mapping, const StreamHint& stream) {
            Call call(self.device, stream, "the job");
            unlocked([&, bindings = bindings_from(call, mapping)] {
              self.job->prepare(call.stream(), bindings);
            });
          },
          "bindings"_a = nb::none(), nb::kw_only(), "stream"_a = nb::none(),
          "Reads inputs, sets up buffers and checks every step, as a run would first.")
      .def("run", run_job, "bindings"_a = nb::none(), nb::kw_only(), "stream"_a = nb::none(),
           "Queues every step, and returns the stream. `bindings` stand in for the job's buffers "
           "of those names.")
      .def_prop_ro("has_batch", [](const JobObject& self) { return self.job->has_batch(); })
      .def("run_batches", run_batches, nb::kw_only(), "sources"_a = nb::none(),
           "sinks"_a = nb::none(), "bindings"_a = nb::none(), "out_dir"_a = nb::none(),
           "progress"_a = nb::none(), "stream"_a = nb::none(),
           "Streams a job that has a `batch`, and waits for the end.\n\n"
           "A source is anything with a shape whose slices are arrays. A sink is anything that "
           "takes\n"
           "rows by slice, or a function `sink(first_row, rows)`. `progress(rows_done, rows)` may "
           "return\n"
           "False to cancel. Outputs are saved only if there is an `out_dir`.")
      .def(
          "reset", [](const JobObject& self) { unlocked([&] { self.job->reset(); }); },
          "Drops all buffers, so that the next run reads the inputs again.");
  bind_job_results(job);
  bind_job_functions(module);
}

}  // namespace gantry::python
