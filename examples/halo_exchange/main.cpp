// Heat spreads over a plate whose rows are shared out among MPI ranks. At each step a rank swaps
// its outer rows with its neighbours, while its device works on the inner ones.
//
//   mpirun -n 4 halo_exchange ranks.yaml
//
// Nothing here picks a device: the config does, by each rank's place on its machine.
#include <mpi.h>

#include <algorithm>
#include <cmath>
#include <gantry/gantry.hpp>
#include <iostream>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "heat_bundle.h"

namespace {

constexpr int kWidth = 128;
constexpr int kRows = 32;  // Of each rank. The top of the first meets the bottom of the last.
constexpr int kSteps = 50;

// `count` rows of the plate at the start, from row `first`.
std::vector<float> initial_rows(int first, int count) {
  std::vector<float> cells(std::size_t{kWidth} * count);
  for (int i = 0; i < kWidth * count; ++i) cells[i] = (first * kWidth + i) * 37 % 1001;
  return cells;
}

// A rank's rows, 1 to kRows, between two halo rows that are copies of its neighbours'.
class Strip {
 public:
  Strip(const gantry::Device& device, int rank, int ranks)
      : above_((rank + ranks - 1) % ranks),
        below_((rank + 1) % ranks),
        heat_(device.build(heat_bundle()).kernel("heat")),
        inner_(device.stream()),
        outer_(device.create_stream()),
        now_(device.allocate<float>(std::size_t{kWidth} * (kRows + 2))),
        next_(device.allocate<float>(now_.size())),
        mail_(device.allocate<float>(std::size_t{kWidth} * 4, GANTRY_MEMORY_PINNED)) {
    rows(now_, 1, kRows).write(initial_rows(rank * kRows, kRows));
  }

  void step() {
    advance(inner_, 2, kRows - 2);
    outer_.copy(rows(mail_, 0), rows(now_, 1)).copy(rows(mail_, 1), rows(now_, kRows)).wait();
    swap_mail(0, above_, 2, below_);
    swap_mail(1, below_, 3, above_);
    outer_.copy(rows(now_, kRows + 1), rows(mail_, 2)).copy(rows(now_, 0), rows(mail_, 3));
    advance(outer_, 1, 1);
    advance(outer_, kRows, 1);
    outer_.wait();
    inner_.wait();
    std::swap(now_, next_);
  }

  std::vector<float> read() const { return rows(now_, 1, kRows).read<float>(); }

 private:
  static gantry::Buffer rows(const gantry::Buffer& buffer, std::size_t first,
                             std::size_t count = 1) {
    return buffer.view(first * kWidth, count * kWidth);
  }

  void advance(const gantry::Stream& stream, int first, int count) const {
    stream.launch(heat_, {.global = {kWidth, count}, .offset = {0, first}}, next_, now_, kWidth);
  }

  // Sends one row of the mail, and receives another.
  void swap_mail(int sent, int to, int received, int from) const {
    MPI_Sendrecv(rows(mail_, sent).host_address(), kWidth, MPI_FLOAT, to, sent,
                 rows(mail_, received).host_address(), kWidth, MPI_FLOAT, from, sent,
                 MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  }

  int above_;
  int below_;
  gantry::Kernel heat_;
  gantry::Stream inner_;
  gantry::Stream outer_;
  gantry::Buffer now_;
  gantry::Buffer next_;
  gantry::Buffer mail_;  // Pinned, so that both the device and MPI reach it.
};

// How far a rank's result is from that of the whole plate, worked out on the host.
float largest_error(std::span<const float> strip, int rank, int ranks) {
  const int height = ranks * kRows;
  std::vector<float> now = initial_rows(0, height);
  std::vector<float> next(now.size());
  const auto at = [&](int x, int y) {
    return now[(y + height) % height * kWidth + (x + kWidth) % kWidth];
  };
  for (int step = 0; step < kSteps; ++step, now.swap(next)) {
    for (int i = 0; i < kWidth * height; ++i) {
      const int x = i % kWidth;
      const int y = i / kWidth;
      next[i] = (at(x - 1, y) + at(x + 1, y) + at(x, y - 1) + at(x, y + 1) + 4 * at(x, y)) / 8;
    }
  }
  float largest = 0;
  for (int i = 0; i < kWidth * kRows; ++i) {
    largest = std::max(std::abs(strip[i] - now[rank * kRows * kWidth + i]), largest);
  }
  return largest;
}

void simulate(const gantry::Config& config, int rank, int ranks) {
  const gantry::Device device = gantry::Runtime(config).device();
  Strip strip(device, rank, ranks);
  for (int step = 0; step < kSteps; ++step) strip.step();

  const float error = largest_error(strip.read(), rank, ranks);
  if (!(error < 1e-2F)) throw std::runtime_error("it is off by " + std::to_string(error));
  std::cout << "rank " + std::to_string(rank) + " is right, on " + device.backend() + " device " +
                   std::to_string(device.info().id) + "\n";
}

}  // namespace

int main(int argc, char** argv) {
  int threading = 0;  // Gantry has threads of its own, which never call MPI.
  MPI_Init_thread(&argc, &argv, MPI_THREAD_FUNNELED, &threading);
  int rank = 0;
  int ranks = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  try {
    simulate(argc > 1 ? gantry::Config::from_file(argv[1]) : gantry::Config(), rank, ranks);
  } catch (const std::exception& error) {
    std::cerr << "rank " << rank << ": " << error.what() << '\n';
    MPI_Abort(MPI_COMM_WORLD, 1);
  }
  MPI_Finalize();
}
