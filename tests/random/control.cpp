// Branches, loops and barriers.
#include "kernel_writer.hpp"

namespace gantry::random {
namespace {

constexpr const char* kBarrier = "barrier(CLK_LOCAL_MEM_FENCE);";
constexpr const char* kOtherItem = "`(lid+$d)%SIZE SIZE-1-lid lid/2 $x%SIZE 0`";

}  // namespace

std::string KernelWriter::condition() {
  if (dice_.one_in(8)) return fill("($c `&& ||` (h += 5, h & 4))", kUint);
  if (dice_.one_in(8)) return fill("(`gid lid` `< >= ==` `n 0 $d 32`)", kUint);
  return fill("$c", kUint, dice_.one_in(6));
}

void KernelWriter::divergent_block(const std::string& head, const Step& start) {
  block(head, [&] {
    scope_.may_wait = false;
    if (start) start();
    statements(3);
  });
}

void KernelWriter::branch() {
  divergent_block("if (" + condition() + ")");
  if (dice_.one_in(5)) divergent_block("else if (" + condition() + ")");
  if (dice_.one_in(2)) divergent_block("else");
}

// Each counts its rounds where `continue` cannot skip it, so each ends.
void KernelWriter::loop() {
  const std::string i = fresh_name("i");
  const bool uniform = dice_.one_in(3);
  const std::string limit = fill("`$d $x%5 $x%7`", kUint, uniform);
  Place counter{i, kUint, uniform ? Use::Uniform : Use::Read};
  const Step start = [&] {
    scope_.places.push_back(counter);
    scope_.may_leave_loop = true;
  };
  switch (dice_.below(5)) {
    case 0:
      emit(kUint, "uint {} = 0;", i);
      return divergent_block(fill(fmt::format("while ({0}++ < {1} && {0} < 6)", i, limit), kUint),
                             start);
    case 1:
      emit(kUint, "uint {} = 0;", i);
      divergent_block("do", start);
      return emit(kUint, "while (++{} < {});", i, limit);
    case 2:
      counter.type.kind = Kind::Signed;
      return divergent_block(fmt::format("for (int {0} = {1}; {0} >= 0; {0} -= 2)", i, limit),
                             start);
    default:
      return divergent_block(fmt::format("for (uint {0} = 0; {0} < {1}; {0}++)", i, limit), start);
  }
}

void KernelWriter::walk_array() {
  const Array array = dice_.pick(scope_.arrays);
  const std::string p = fresh_name("p");
  const bool writes = array.use == Use::Write;
  const std::string head =
      fmt::format("for ({0} {1}$T* {2} = {3} + $x % {4}; {2} `< !=` {3} + {4}; {2}++)", array.space,
                  writes ? "" : "const ", p, array.start, array.length);
  divergent_block(fill(head, array.type), [&] {
    scope_.places.push_back({"(*" + p + ")", array.type, writes ? Use::Write : Use::Read});
    scope_.may_leave_loop = true;
  });
}

void KernelWriter::choose() {
  block(fill("switch ($x % 6)", kUint, dice_.one_in(4)), [&] {
    const unsigned count = dice_.between(2, 3);
    const unsigned fallback = dice_.below(count + 1);
    for (unsigned i = 0, label = 0; i < count; ++i, label += dice_.between(1, 2)) {
      divergent_block(i == fallback ? "default:" : fmt::format("case {}:", label));
      if (!dice_.one_in(3)) line("break;");
    }
  });
}

void KernelWriter::jump() {
  std::vector<std::string> jumps;
  if (scope_.may_leave_loop) jumps = {"break;", "continue;"};
  if (!scope_.exit.empty()) jumps.push_back(scope_.exit);
  if (jumps.empty()) return assign();
  const std::string when = condition();
  line(fmt::format("if ({}) {}", when, dice_.pick(jumps)));
}

void KernelWriter::synchronise() {
  using W = KernelWriter;
  std::invoke(dice_.pick({&W::uniform_control, &W::uniform_control, &W::exchange, &W::exchange,
                          &W::reduce, &W::count_locally}),
              this);
}

void KernelWriter::uniform_control() {
  const std::string i = fresh_name("i");
  const bool loops = !dice_.one_in(3);
  const std::string head =
      loops ? fmt::format("for (uint {0} = 0; {0} < `2 3 $x%4`; {0}++)", i) : "if ($c)";
  block(fill(head, kUint, true), [&] {
    if (loops) scope_.places.push_back({i, kUint, Use::Uniform});
    --budget_;
    exchange();
    if (loops && dice_.one_in(3)) line(fill("if ($c) `break continue`;", kUint, true));
    statements(2);
  });
}

void KernelWriter::exchange() {
  const bool is_global = dice_.one_in(5);
  const Type type = is_global ? kUint : shared_;
  const char* const barrier = is_global ? "barrier(CLK_GLOBAL_MEM_FENCE);" : kBarrier;
  const char* const row = is_global ? "(out + gid - lid)" : "shared";
  emit(type, "{}[lid] = $t;", row);
  line(barrier);
  const Place other{fmt::format("{}[{}]", row, kOtherItem), type, Use::Read};
  const std::string name = fresh_name("v");
  emit(type, "$T {} = {};", name, other.form);
  add_variable(name, type);
  if (dice_.one_in(2)) divergent_block("", [&] { scope_.places.push_back(other); });
  line(barrier);
}

void KernelWriter::reduce() {
  emit(shared_, "shared[lid] = $t;");
  line(kBarrier);
  block("for (uint step = 64; step > 0; step /= 2)", [&] {
    line("if (lid < step && lid + step < SIZE)");
    emit(shared_, "  shared[lid] = {}(shared[lid], shared[lid + step]);",
         shared_.is_real() ? "`fmin fmax`" : "`hadd add_sat rotate`");
    line(kBarrier);
  });
  line(mix(fill("shared[`0 lid`]", kUint), shared_));
  line(kBarrier);
}

void KernelWriter::count_locally() {
  emit(kUint, "if (lid < 2) counts[lid] = $t;");
  line(kBarrier);
  divergent_block("if (" + condition() + ")", [&] {
    scope_.local_atomic = dice_.pick(
        {"atomic_`add sub`(counts + $x % 2, $t)", "atomic_`inc dec`(counts + $x % 2)",
         "atomic_min(counts + $x % 2, $t)", "atomic_max((local int*)counts + 1, $s)",
         "atomic_or(counts + $x % 2, 1u << $x)", "atomic_and(counts + $x % 2, ~(1u << $x))"});
    atomic();
  });
  line(kBarrier);
  line("h += counts[lid % 2];");
  line(kBarrier);
}

}  // namespace gantry::random
