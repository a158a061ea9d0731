// Means and extremes of the kernels' times.
#include <algorithm>
#include <cmath>

#include "tables.hpp"

namespace gantry::bench {
namespace {

// On a GPU, a shorter kernel mostly measures its launch.
constexpr double kLeastGpuSeconds = 100e-6;
constexpr std::size_t kWorstShown = 5;

// Of the cases for which there is a figure.
double geometric_mean(const std::vector<Case>& cases,
                      const std::function<double(const Case&)>& figure_of) {
  double sum = 0;
  int count = 0;
  for (const Case& measured : cases) {
    const double figure = figure_of(measured);
    if (std::isnan(figure)) continue;
    sum += std::log(figure);
    ++count;
  }
  return count == 0 ? kNoFigure : std::exp(sum / count);
}

// Over all cases, those of each size, and those with and without a local size.
std::vector<double> mean_speeds(const std::vector<Case>& cases, std::size_t runner,
                                std::size_t against) {
  const auto mean_where = [&](const std::function<bool(const Case&)>& counts) {
    return geometric_mean(cases, [&](const Case& measured) {
      const Measurements& times = measured.measurements;
      return counts(measured) ? times[against].seconds / times[runner].seconds : kNoFigure;
    });
  };
  std::vector<double> means{mean_where([](const Case&) { return true; })};
  for (const Size size : {Size::Small, Size::Large, Size::Huge}) {
    means.push_back(mean_where([&](const Case& measured) { return measured.size == size; }));
  }
  for (const bool local : {true, false}) {
    means.push_back(mean_where([&](const Case& measured) { return measured.with_local == local; }));
  }
  return means;
}

void add_means(const Plan& plan, const std::vector<Case>& cases, Report& report) {
  const std::vector<std::string> labels = labels_of(plan.runners);
  report.begin_table("means",
                     "Speed: geometric means of " + std::to_string(cases.size()) + " cases",
                     {"all", "small", "large", "huge", "local", "auto"});
  const auto add = [&](std::size_t runner, std::size_t against) {
    report.add_row(labels[runner] + " against " + labels[against],
                   mean_speeds(cases, runner, against));
  };
  for (std::size_t backend = 0; backend < plan.backends.size(); ++backend) {
    if (backend != 0) add(backend, 0);
    for (std::size_t peer = plan.backends.size(); peer < labels.size(); ++peer) add(backend, peer);
  }
}

void add_worst(const Plan& plan, const std::vector<Case>& cases, Report& report) {
  std::vector<std::pair<double, std::string>> speeds;
  for (const Case& measured : cases) {
    const Measurements& times = measured.measurements;
    double best = kNoFigure;
    for (std::size_t peer = plan.backends.size(); peer < times.size(); ++peer)
      best = std::fmin(best, times[peer].seconds);
    const double own = times[0].seconds;
    if (std::isnan(best / own) || (plan.is_gpu && std::max(best, own) < kLeastGpuSeconds)) continue;
    speeds.emplace_back(best / own, measured.name);
  }
  if (speeds.empty()) return;
  std::ranges::sort(speeds);
  speeds.resize(std::min(speeds.size(), kWorstShown));
  report.begin_table("worst", "Speed against the best peer: the worst cases", {plan.backends[0]});
  for (const auto& [speed, name] : speeds) report.add_row(name, {speed});
}

void add_builds(const Plan& plan, const std::vector<Case>& cases, Report& report) {
  std::vector<double> means(plan.runners.size());
  for (std::size_t i = 0; i < means.size(); ++i) {
    means[i] = 1e3 * geometric_mean(cases, [&](const Case& measured) {
                 return measured.measurements[i].build_seconds;
               });
  }
  report.begin_table("build", "Build: milliseconds", labels_of(plan.runners));
  report.add_row("geometric mean", means);
}

}  // namespace

void add_summary(const Plan& plan, const std::vector<Case>& cases, Report& report) {
  std::vector<Case> counted = cases;
  // A processor's memory sets their time, whatever runs them.
  if (!plan.is_gpu)
    std::erase_if(counted, [](const Case& measured) { return measured.only_streams; });
  if (plan.runners.size() > 1) add_means(plan, counted, report);
  add_worst(plan, counted, report);
  if (!plan.method.prepare_together) add_builds(plan, cases, report);
}

}  // namespace gantry::bench
