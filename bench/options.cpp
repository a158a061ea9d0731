#include "options.hpp"

#include <CLI/CLI.hpp>
#include <algorithm>

namespace gantry::bench {
namespace {

using Strings = std::vector<std::string>;

// What is said on the command line and is not yet in the terms of a plan.
struct Choices {
  Strings kernels, sizes, launches;
  bool original = false, held_out = false, all = false;
};

std::vector<Benchmark> chosen_benchmarks(Choices choices) {
  if (choices.original) {
    choices.kernels = {"saxpy",     "black_scholes", "nbody",       "spmv",
                       "kmeans",    "mandelbrot",    "convolution", "stencil",
                       "transpose", "matmul",        "reduction",   "histogram"};
  }
  std::vector<Benchmark> benchmarks;
  if (!choices.held_out) benchmarks = open_benchmarks();
  if (choices.held_out || choices.all)
    std::ranges::copy(held_out_benchmarks(), std::back_inserter(benchmarks));
  if (choices.kernels.empty()) return benchmarks;

  Strings names;
  for (const Benchmark& benchmark : benchmarks) names.push_back(benchmark.name);
  for (std::string& kernel : choices.kernels) {
    const std::string fault = CLI::IsMember(names)(kernel);
    if (!fault.empty()) throw CLI::ValidationError("kernel", fault);
  }
  std::erase_if(benchmarks, [&](const Benchmark& benchmark) {
    return std::ranges::count(choices.kernels, benchmark.name) == 0;
  });
  return benchmarks;
}

void declare_cases(CLI::App& app, Choices& choices) {
  auto* kernels = app.add_option("kernel", choices.kernels,
                                 "Kernels to time (default: all that are not held out)");
  auto* all = app.add_flag("--all", choices.all, "Add the held-out kernels");
  auto* held_out =
      app.add_flag("--held-out", choices.held_out, "Only the held-out kernels")->excludes(all);
  app.add_flag("--original", choices.original, "Only the first twelve kernels")
      ->excludes(kernels, all, held_out);
  app.add_option("--size", choices.sizes, "Sizes (default: small,large; with --gpu, huge)")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember({"small", "large", "huge"}));
  app.add_option("--launch", choices.launches,
                 "With a local size, or without (default: local,auto)")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(CLI::IsMember({"local", "auto"}));
}

void declare_run(CLI::App& app, Options& options) {
  Plan& plan = options.plan;
  app.add_flag("--gpu", plan.is_gpu, "Time GPU backends, with the CUDA twins as the peer");
  app.add_option("--backend", plan.backends,
                 "A Gantry backend string; may be repeated (default: cpu; with --gpu, cuda, vulkan "
                 "and opencl)")
      ->allow_extra_args(false);
  app.add_flag("--no-peers", options.without_peers, "Time Gantry alone");
  app.add_option("--table", options.tables, "What to measure (default: all that suit the devices)")
      ->delimiter(',')
      ->allow_extra_args(false)
      ->check(
          CLI::IsMember({"kernels", "streaming", "transfers", "latency", "startup", "scaling"}));
  app.add_flag("--size-t", plan.method.size_t_ids, "Declare work-item ids as size_t");
  app.add_option("--threads", options.threads, "Threads for every CPU device (default: all cores)");
  app.add_option("--seconds", plan.method.seconds, "Time to spend on each case on each device")
      ->check(CLI::PositiveNumber)
      ->capture_default_str();
  app.add_option("--json", options.json_file, "Also write the report to this file");
  app.add_option("--compile-twins", options.twin_capability,
                 "Only compile the CUDA twins, for a compute capability such as 90")
      ->check(CLI::PositiveNumber);
}

void complete_plan(Choices choices, Plan& plan) {
  plan.benchmarks = chosen_benchmarks(choices);
  if (choices.sizes.empty())
    choices.sizes = plan.is_gpu ? Strings{"huge"} : Strings{"small", "large"};
  for (const Size size : {Size::Small, Size::Large, Size::Huge}) {
    if (std::ranges::count(choices.sizes, by_size(size, "small", "large", "huge")) != 0)
      plan.sizes.push_back(size);
  }
  for (const bool with_local : {true, false}) {
    if (choices.launches.empty() ||
        std::ranges::count(choices.launches, with_local ? "local" : "auto") != 0)
      plan.with_local.push_back(with_local);
  }
  if (plan.backends.empty())
    plan.backends = plan.is_gpu ? Strings{"cuda", "vulkan", "opencl"} : Strings{"cpu"};
  if (plan.is_gpu) {
    plan.method.launches = 10;
    plan.method.prepare_together = true;
  }
}

std::set<std::string> default_tables(const Choices& choices, bool is_gpu) {
  if (!choices.kernels.empty() || choices.original || !choices.sizes.empty()) return {"kernels"};
  if (is_gpu) return {"kernels", "streaming", "transfers", "latency"};
  return {"kernels", "streaming", "latency", "startup", "scaling"};
}

}  // namespace

std::optional<int> parse_options(int argc, char** argv, Options& options) {
  CLI::App app("Times the same kernels on Gantry and on its peers.");
  Choices choices;
  declare_cases(app, choices);
  declare_run(app, options);
  try {
    app.parse(argc, argv);
    complete_plan(choices, options.plan);
  } catch (const CLI::ParseError& error) {
    return app.exit(error);
  }
  if (options.tables.empty()) options.tables = default_tables(choices, options.plan.is_gpu);
  return std::nullopt;
}

}  // namespace gantry::bench
