#include "search.hpp"

#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include <chrono>
#include <cstring>
#include <memory>
#include <system_error>

#include "worker.hpp"

namespace gantry::random {
namespace {

using Clock = std::chrono::steady_clock;

std::shared_ptr<Ledger> shared_ledger() {
  void* const memory =
      mmap(nullptr, sizeof(Ledger), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (memory == MAP_FAILED) throw std::system_error(errno, std::generic_category(), "mmap");
  return {new (memory) Ledger{}, [](Ledger* ledger) { munmap(ledger, sizeof *ledger); }};
}

class Search {
 public:
  explicit Search(const SearchOptions& options) : options_(options) {
    ledger_->next_batch = options.seeds.first / kBatchSize;
  }

  void run() {
    for (std::size_t i = 0; i < std::min<std::size_t>(options_.workers, kMaxWorkers); ++i) {
      start_worker(ledger_->positions[i]);
    }
    bool is_broken = false;
    while (!workers_.empty()) {
      int status = 0;
      Position& position = *workers_.extract(wait(&status)).mapped();
      if (status == 0) continue;
      if (position.runner) {
        record_failure(options_, *ledger_, position,
                       WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "The process exited.");
        start_worker(position);
      } else {
        is_broken = true;
      }
    }
    if (is_broken) throw std::runtime_error("a worker failed outside any compiler or kernel");
  }

  std::vector<Tally> tallies() const {
    std::vector<Tally> all;
    for (const Counts& counts : ledger_->counts) {
      if (counts.name[0] == '\0') break;
      all.push_back({counts.name.data(), counts.role, counts.agreed, counts.disputed,
                     counts.miscompiled, counts.differed, counts.failed, counts.cpu_seconds});
    }
    return all;
  }

 private:
  void start_worker(Position& position) {
    position.runner.reset();
    std::fflush(nullptr);
    const pid_t process = fork();
    if (process < 0) throw std::system_error(errno, std::generic_category(), "fork");
    if (process == 0) _exit(work(position));
    workers_[process] = &position;
  }

  int work(Position& position) noexcept {
    try {
      Worker worker(options_, *ledger_, position);
      if (position.batch) worker.check_batch();
      while (take_batch(position)) worker.check_batch();
      return 0;
    } catch (const std::exception& error) {
      std::fprintf(stderr, "%s\n", error.what());
      return 1;
    }
  }

  bool take_batch(Position& position) {
    const std::uint64_t batch = ledger_->next_batch++;
    position = {.batch = batch};
    const std::chrono::duration<double> elapsed = Clock::now() - start_;
    return batch * kBatchSize < options_.seeds.end && elapsed.count() < options_.seconds;
  }

  const SearchOptions& options_;
  std::shared_ptr<Ledger> ledger_ = shared_ledger();
  Clock::time_point start_ = Clock::now();
  std::map<pid_t, Position*> workers_;
};

}  // namespace

std::vector<Tally> search(const SearchOptions& options) {
  Search running(options);
  running.run();
  return running.tallies();
}

}  // namespace gantry::random
