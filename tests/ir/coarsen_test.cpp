#include <fmt/core.h>

#include "gantry/ir/gpu/coarsen.hpp"

#include <bit>

#include "fixtures.hpp"
#include "gantry/ir/prepare.hpp"
#include "gantry/ir/testing/interpreter.hpp"
#include "gantry/ir/walk.hpp"
#include "testing/random_values.hpp"

namespace gantry::ir::testing {
namespace {

constexpr std::uint32_t kUsualFacts = GANTRY_FACT_NO_ALIASING | GANTRY_FACT_ALIGNED_BUFFERS |
                                      GANTRY_FACT_SMALL_IDS | GANTRY_FACT_SMALL_BUFFERS |
                                      GANTRY_FACT_ZERO_OFFSET;

// The kernel has the buffers %out and %in, the ints %n and %pitch, and %i = y * pitch + x.
Module elementwise(const std::string& body) {
  return parse_verified(kernel(R"(
    parameter global "out"
    parameter global "in"
    parameter value "n" size 4
    parameter value "pitch" size 4
    %out:global = argument 0
    %in:global = argument 1
    %n:i32 = argument 2
    %pitch:i32 = argument 3
    %long_x:i64 = global_id 0
    %long_y:i64 = global_id 1
    %x:i32 = trunc %long_x
    %y:i32 = trunc %long_y
    %row:i32 = mul nsw %y, %pitch
    %i:i32 = add nsw %row, %x
    %long_i:i64 = sext %i
  )" + body));
}

// Defines %name as `buffer + stride * i + offset`.
std::string at(const std::string& name, const std::string& buffer, int stride, int offset = 0) {
  const std::string value = "%" + name;
  return value + "_step:i64 = mul %long_i, i64 " + std::to_string(stride) + "\n" + value +
         "_bytes:i64 = add " + value + "_step, i64 " + std::to_string(offset) + "\n" + value +
         ":global = offset %" + buffer + ", " + value + "_bytes\n";
}

Module prepared_for_gpu(const Module& program, std::uint32_t facts) {
  return prepare_kernel(program, "k", {.facts = {.known = facts}, .merging = Merging::Aligned});
}

struct Coarsened {
  explicit Coarsened(const std::string& body) {
    Module module = prepared_for_gpu(elementwise(body), kUsualFacts);
    length = coarsen(module, kUsualFacts);
    verify(module);
    for_each_instruction(module.functions.front().body, [&](const Instruction& access) {
      if (!is_memory_access(access.op) || access.immediate != 16) return;
      const auto values = moved_values(access);
      if (values.size() * byte_size(module.functions.front().type_of(values[0])) == 16) ++wide;
    });
  }

  unsigned length;
  int wide = 0;  // Accesses of 16 aligned bytes.
};

std::string guarded_copy(const std::string& type, int size) {
  return "%ok:bool = slt %x, %n\nif %ok {\n" + at("p", "in", size) + at("q", "out", size) +
         "%v:" + type + " = load %p\nstore %q, %v\n}";
}

TEST(Coarsen, MakesAccessesOfAnyElementSixteenBytesWide) {
  for (const auto& [type, size] : {std::pair{"i8", 1}, {"i16", 2}, {"f32", 4}, {"f64", 8}}) {
    const Coarsened result(guarded_copy(type, size));
    EXPECT_EQ(result.length, 16 / size) << type;
    EXPECT_EQ(result.wide, 2) << type;
  }
}

TEST(Coarsen, JoinsTheStoresOfABranchOnData) {
  const Coarsened result(at("p", "in", 1) + "%v:i8 = load %p\n%c:bool = ult %v, i8 99\nif %c {\n" +
                         at("q", "out", 1) + "store %q, i8 0\n} else {\n" + at("r", "out", 1) +
                         "store %r, %v\n}");
  EXPECT_EQ(result.length, 16);
  EXPECT_EQ(result.wide, 2);
}

TEST(Coarsen, LeavesKernelsThatWouldNotGain) {
  const std::string load = at("p", "in", 4) + at("q", "out", 4) + "%v0:i32 = load %p\n";
  std::string heavy = load;
  for (int i = 0; i < 200; ++i) {
    heavy += fmt::format("%v{1}:i32 = mul %v{0}, %v{0}\n", i, i + 1);
  }
  for (const std::string& body :
       {heavy + "store %q, %v200", at("q", "out", 12) + "store %q, %i",
        at("q", "out", 16) + "store %q, %i, %i, %i, %i",
        load + "%c:bool = ult %v0, %n\nif %c {\nstore %q, %v0\n}",
        load + "%old:i32 = atomic add %out, %v0", load + R"(loop i32 0 (%k:i32) {
                    %done:bool = sle %n, %k
                    break_if %done
                    store %q, %k
                    %next:i32 = add %k, i32 1
                    yield %next
                  })"}) {
    EXPECT_EQ(Coarsened(body).length, 1) << body;
  }
}

// Writes kernels that read near element i and write its channels, under conditions on x and on
// data. No work-item touches what another writes.
class RandomElementwise {
 public:
  static constexpr int kMiddle = 8192;  // Of each buffer. Element 0 is near it.

  explicit RandomElementwise(Dice& dice)
      : dice_(dice),
        size_(dice.among({1, 1, 2, 4, 8})),
        channels_(dice.among({1, 1, 1, 2, 3})),
        out_stride_(size_ * channels_ * dice.among({1, 1, 1, -1})),
        out_start_(kMiddle + size_ * dice.among({0, 0, 0, 1, 3})) {}

  std::string write(int depth = 0, std::string sum = "%i") {
    std::string text;
    for (unsigned loads = dice_.below(2) + 1; loads != 0; --loads) text += load(sum);
    if (depth == 2 || dice_.one_in(3)) {
      for (int channel = 0; channel < channels_; ++channel) text += store(sum, channel);
      return text;
    }
    const bool is_on_data = dice_.one_in(4);
    const std::string condition = fresh();
    text += is_on_data ? "%" + condition + ":bool = slt " + sum + ", i32 99\n" : guard(condition);
    text += "if %" + condition + " {\n" + write(depth + 1, sum);
    if (is_on_data || dice_.one_in(2)) text += "} else {\n" + write(depth + 1, sum);
    return text + "}\n";
  }

 private:
  std::string fresh() { return "r" + std::to_string(names_++); }
  static std::string type_of(int size) { return "i" + std::to_string(8 * size); }

  std::string define(std::string& value, const std::string& type, const std::string& expression) {
    const std::string name = "%" + fresh();
    value = name;
    return name + ":" + type + " = " + expression + "\n";
  }

  std::string resize(std::string& value, int from, int to) {
    return from == to ? "" : define(value, type_of(to), (from < to ? "sext " : "trunc ") + value);
  }

  std::string load(std::string& sum) {
    const std::string pointer = fresh();
    const bool is_own = dice_.one_in(4);
    const int size = is_own ? size_ : dice_.among({size_, size_, 1, 4});
    std::string text = is_own ? at(pointer, "out", out_stride_, out_start_)
                              : at(pointer, "in", size * dice_.among({1, 1, 1, 1, 3, -1, 0}),
                                   kMiddle + size * dice_.among({0, 0, -1, 1, 2}));
    std::string value;
    text += define(value, type_of(size), "load %" + pointer);
    text += resize(value, size, 4);
    return text + define(sum, "i32", "sub " + value + ", " + sum);
  }

  std::string store(std::string value, int channel) {
    const std::string pointer = fresh();
    std::string text = at(pointer, "out", out_stride_, out_start_ + channel * size_);
    text += define(value, "i32", "add " + value + ", i32 " + std::to_string(channel));
    text += resize(value, 4, size_);
    return text + "store %" + pointer + ", " + value + "\n";
  }

  // The stepping side may wrap in the middle of a row.
  std::string guard(const std::string& name) {
    std::string left;
    std::string text =
        define(left, "i32", "mul %x, i32 " + std::to_string(dice_.among({1, 1, -1, 3})));
    text +=
        define(left, "i32",
               "add " + left + ", i32 " + std::to_string(dice_.among({0, -5, 21, 0x7FFF'FFF5})));
    std::string right = dice_.among<std::string>({"%n", "%n", "i32 2", "i32 -2147483646"});
    if (dice_.one_in(2)) std::swap(left, right);
    const std::string_view op = name_of(dice_.between(Op::Equal, Op::UnsignedLessEqual));
    return text + "%" + name + ":bool = " + std::string(op) + " " + left + ", " + right + "\n";
  }

  Dice& dice_;
  int size_, channels_, out_stride_, out_start_;
  int names_ = 0;
};

Launch random_launch(Dice& dice, std::uint32_t facts) {
  const std::uint32_t width = dice.below(100) + 1;
  const std::uint32_t pitch = dice.one_in(2) ? 112 : width + dice.below(4);
  Launch launch{.local = {width, 2, 1}, .arguments = {{}, {}}};
  if ((facts & GANTRY_FACT_ZERO_OFFSET) == 0) launch.offset[0] = dice.among({1, 4, 16});
  for (Bytes& buffer : launch.arguments) {
    buffer.resize(std::size_t{2} * RandomElementwise::kMiddle);
    for (std::uint8_t& byte : buffer) byte = dice.bits();
  }
  for (const std::uint32_t number : {dice.below(width + 4), pitch}) {
    const auto bytes = std::bit_cast<std::array<std::uint8_t, 4>>(number);
    launch.arguments.emplace_back(bytes.begin(), bytes.end());
  }
  return launch;
}

// The interpreter would take the global size to be that of the threads.
Outcome run_in_rows(Module module, unsigned length, Launch launch, std::uint32_t threads) {
  const std::uint32_t width = launch.local[0];
  for_each_instruction(module.functions.front().body, [&](Instruction& query) {
    if (query.op != Op::GlobalSize || query.index != 0) return;
    query.op = Op::Constant;
    query.immediate = width;
  });
  launch.local[0] = threads;
  launch.groups[0] = (width - 1) / (threads * length) + 1;
  verify(module);
  return interpret(module, "k", launch);
}

TEST(RandomKernels, KeepTheirResultsWhenCoarsened) {
  int coarsened = 0;
  for (std::uint64_t seed = 0; seed < 3 * random_kernel_count() && !HasFailure(); ++seed) {
    Dice dice(seed);
    const std::string body = RandomElementwise(dice).write();
    SCOPED_TRACE("seed " + std::to_string(seed) + "\n" + body);
    const std::uint32_t facts = dice.one_in(2) ? kUsualFacts : kUsualFacts & dice.bits();
    const Module program = elementwise(body);
    Module module = prepared_for_gpu(program, facts);
    const unsigned length = coarsen(module, facts);
    coarsened += length > 1 ? 1 : 0;
    const Launch launch = random_launch(dice, facts);
    const Outcome outcome = length > 1 ? run_in_rows(module, length, launch, dice.among({1, 2, 3}))
                                       : interpret(module, "k", launch);
    EXPECT_TRUE(outcome.arguments == interpret(program, "k", launch).arguments);
  }
  EXPECT_GT(coarsened, 75);
}

}  // namespace
}  // namespace gantry::ir::testing
