// One process of a search: it takes batches from the ledger, and judges each backend's output.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "ledger.hpp"
#include "runner.hpp"
#include "search.hpp"

namespace gantry::random {

// Counts the batch as failed on the runner at `position`, and saves it with the reason.
void record_failure(const SearchOptions& options, Ledger& ledger, Position& position,
                    const std::string& reason);

class Worker {
 public:
  Worker(const SearchOptions& options, Ledger& ledger, Position& position);

  // Checks the batch at the worker's position.
  void check_batch();

 private:
  std::optional<Words> run(std::size_t runner, Seeds seeds);
  // What a driver or a witness gives for these seeds. It is asked once.
  const std::optional<Words>& opinion_of(std::size_t runner, Seeds seeds);
  // Gives the count to which this kernel belongs.
  std::atomic<unsigned>& judge(std::size_t backend, const Words& output, std::size_t reference,
                               std::uint64_t seed);

  const SearchOptions& options_;
  Ledger& ledger_;
  Position& position_;
  std::vector<Runner> runners_;  // The drivers, with the reference first, and then the rest.
  std::size_t driver_count_;
  Seeds seeds_{};
  std::map<std::pair<std::size_t, Seeds>, std::optional<Words>> opinions_;
};

}  // namespace gantry::random
