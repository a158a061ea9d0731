#include "pipeline.hpp"

#include <condition_variable>
#include <exception>
#include <mutex>
#include <thread>

namespace gantry::jobs {
namespace {

class Pipeline {
 public:
  Pipeline(const std::vector<Stage>& stages, std::uint64_t item_count, std::uint64_t depth)
      : stages_(stages), item_count_(item_count), depth_(depth), done_(stages.size()) {}

  void run() {
    {
      std::vector<std::jthread> threads;
      stop_on_failure([&] {
        for (std::size_t stage = 0; stage + 1 < stages_.size(); ++stage) {
          threads.emplace_back([this, stage] { stop_on_failure([&] { work(stage); }); });
        }
        work(stages_.size() - 1);
      });
    }
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  void work(std::size_t stage) {
    for (std::uint64_t item = 0; item < item_count_ && wait_for_turn(stage, item); ++item) {
      const bool goes_on = stages_[stage](item);
      change([&] {
        ++done_[stage];
        is_stopped_ |= !goes_on;
      });
    }
  }

  // False if the pipeline has stopped.
  bool wait_for_turn(std::size_t stage, std::uint64_t item) {
    std::unique_lock lock(mutex_);
    changed_.wait(lock, [&] {
      return is_stopped_ || item < (stage == 0 ? done_.back() + depth_ : done_[stage - 1]);
    });
    return !is_stopped_;
  }

  void stop_on_failure(const std::function<void()>& action) {
    try {
      action();
    } catch (...) {
      change([&] {
        if (!failure_) failure_ = std::current_exception();
        is_stopped_ = true;
      });
    }
  }

  void change(const std::function<void()>& action) {
    {
      const std::scoped_lock lock(mutex_);
      action();
    }
    changed_.notify_all();
  }

  const std::vector<Stage>& stages_;
  std::uint64_t item_count_;
  std::uint64_t depth_;

  std::mutex mutex_;  // Guards what follows.
  std::condition_variable changed_;
  std::vector<std::uint64_t> done_;  // By each stage.
  bool is_stopped_ = false;
  std::exception_ptr failure_;
};

}  // namespace

void run_pipeline(const std::vector<Stage>& stages, std::uint64_t item_count, std::uint64_t depth) {
  Pipeline(stages, item_count, depth).run();
}

}  // namespace gantry::jobs
