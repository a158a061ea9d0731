// The pool against a model, through random allocations, releases and changes of its settings.
#include <random>

#include "fixture.hpp"

namespace gantry::test {
namespace {

class RandomPool : public MockTest, public testing::WithParamInterface<unsigned> {
 protected:
  struct Held {
    Buffer buffer;
    std::uint8_t mark;
  };

  void take() {
    const std::uint64_t size = 1 + random() % (2U << random() % 16);
    const Stream& on = streams[random() % streams.size()];
    const Buffer buffer = random() % 2 == 0 ? on.allocate(GANTRY_DTYPE_UINT8, size)
                                            : device.allocate<std::uint8_t>(size);
    live.push_back({buffer, static_cast<std::uint8_t>(random())});
    on.fill(buffer, live.back().mark);
  }

  // A buffer that is not checked may still have work queued when it is released.
  void release(bool check) {
    if (live.empty()) return;
    std::swap(live[random() % live.size()], live.back());
    const auto& [buffer, mark] = live.back();
    if (check) {
      EXPECT_TRUE(buffer.read<std::uint8_t>() == std::vector(buffer.bytes(), mark));
    }
    live.pop_back();
  }

  void act() {
    const auto choice = random() % 100;
    if (choice < 47) return take();
    if (choice < 97) return release(choice % 2 == 0);
    if (choice == 97) return device.set_step_size(1 + random() % 3000);
    if (choice == 98) return device.set_cache_limit(random() % 100000);
    device.collect();
  }

  void check_accounts() const {
    std::uint64_t asked = 0;
    for (const Held& held : live) asked += held.buffer.bytes();
    const gantry_memory_statistics now = device.memory_statistics();
    EXPECT_EQ(now.used_buffers, live.size());
    EXPECT_GE(now.used_bytes, asked);
    EXPECT_LE(now.used_bytes, (asked + 3000 * live.size()) * 9 / 8);
    EXPECT_GE(now.held_bytes, now.used_bytes);
  }

  std::mt19937 random{GetParam()};
  std::array<Stream, 2> streams{stream, device.create_stream()};
  std::vector<Held> live;
};

TEST_P(RandomPool, BuffersKeepTheirContentsAndTheAccountsAddUp) {
  floats = {};
  for (int step = 0; step < 2000 && !HasFailure(); ++step) {
    act();
    check_accounts();
  }
  while (!live.empty()) release(true);
  device.synchronize();
  EXPECT_LE(device.memory_statistics().held_bytes, device.cache_limit());
  device.collect();
  EXPECT_EQ(device.memory_statistics().held_bytes, 0);
}

INSTANTIATE_TEST_SUITE_P(Seed, RandomPool, testing::Range(0U, 4U));

}  // namespace
}  // namespace gantry::test
