#include "kernel_writer.hpp"

#include <utility>

#include "program.hpp"

namespace gantry::random {
namespace {

constexpr int kStatements = 10;
constexpr int kExpressionDepth = 2;
constexpr unsigned kMaxNesting = 4;

// Whatever the launch, these indices are within the input.
std::vector<Place> given_places() {
  return {{"n", kUint, Use::Uniform},
          {"(uint)get_group_id(0)", kUint, Use::Uniform},
          {"in[$x % 1024]", kUint, Use::Uniform},
          {"in[`gid+$d gid*2 gid*3+1 gid+n 999-gid gid/2 clamp((int)gid-$d,0,(int)n)`]", kUint,
           Use::Read},
          {"((global const uint4*)in)[gid % 256]", kUint.with_width(4), Use::Read},
          {"gid", kUint, Use::Read},
          {"lid", kUint, Use::Read},
          {"h", kUint, Use::Read}};
}

}  // namespace

KernelWriter::KernelWriter(std::uint64_t seed)
    : seed_(seed), dice_(seed), shared_(any_type(dice_)), budget_(kStatements) {
  if (shared_.width > 4) shared_.width = 1;  // A batch must fit any device's local memory.
}

KernelText KernelWriter::write() {
  const std::string signature = fmt::format("void kernel{}(", seed_);
  function(signature, "{ out[gid] = h; return; }", dice_.one_in(2), [&] {
    declare_variable();
    while (budget_ > 0) statement();
  });
  return {definitions_, shared_};
}

void KernelWriter::line(const std::string& text) {
  body_ += std::string(2 * std::size_t{scope_.depth}, ' ') + text + '\n';
}

std::string KernelWriter::fill(std::string_view form, Type type, bool uniform) {
  return Expressions(dice_, scope_.places, uniform).fill(form, type, kExpressionDepth);
}

std::string KernelWriter::fresh_name(std::string_view stem) {
  return fmt::format("{}{}", stem, names_++);
}

void KernelWriter::block(const std::string& head, const Step& body) {
  line(head + " {");
  const Scope outer = scope_;
  scope_.closing.clear();
  ++scope_.depth;
  body();
  for (const std::string& text : scope_.closing) line(text);
  scope_ = outer;
  line("}");
}

void KernelWriter::statement() {
  using W = KernelWriter;
  const bool may_nest = --budget_ > 0 && scope_.depth < kMaxNesting;
  if (may_nest && scope_.may_wait && dice_.one_in(4)) {
    synchronise();
  } else if (may_nest && dice_.one_in(2)) {
    std::invoke(dice_.pick({&W::branch, &W::branch, &W::branch, &W::loop, &W::loop, &W::loop,
                            &W::walk_array, &W::choose, &W::call_helper}),
                this);
  } else if (scope_.depth > 1 && dice_.one_in(4)) {
    jump();
  } else if (dice_.one_in(2)) {
    std::invoke(
        dice_.pick({&W::declare_variable, &W::declare_variable, &W::declare_array,
                    &W::declare_table, &W::declare_struct, &W::declare_union, &W::declare_pointer}),
        this);
  } else {
    std::invoke(dice_.pick({&W::assign, &W::assign, &W::assign, &W::assign, &W::access_as_vector,
                            &W::access_as_bytes, &W::atomic}),
                this);
  }
}

void KernelWriter::statements(unsigned most) {
  for (unsigned count = dice_.between(1, most); count > 0 && budget_ > 0; --count) statement();
  if (dice_.one_in(2)) assign();
}

// `signature` stops where the parameters that every function has begin.
void KernelWriter::function(const std::string& signature, const std::string& exit, bool may_wait,
                            const Step& body) {
  const Scope caller = std::exchange(scope_, {.places = given_places(), .may_wait = may_wait});
  const std::string callers_body = std::exchange(body_, "\n");
  if (!may_wait) scope_.exit = exit;
  block(
      fmt::format("{}PARAMETERS, local {}* shared, local uint* counts)", signature, shared_.name()),
      [&] {
        line("uint h = in[gid] ^ in[gid + 300] * 0x9e3779b1u;");
        add_array({fmt::format("(out + ITEMS + gid * {})", kRowWords), kUint, kRowWords, "global"});
        body();
        scope_.closing.push_back(exit);
      });
  definitions_ += std::exchange(body_, callers_body);
  scope_ = caller;
}

// The helper gets a value and a pointer, and a struct if there is one.
void KernelWriter::call_helper() {
  const std::string name = fresh_name(fmt::format("helper{}_", seed_));
  const Type type = any_type(dice_);
  Array array = dice_.pick(scope_.arrays);
  std::string parameters = fmt::format("{} value, {} {}{}* pointer, ", type.name(), array.space,
                                       array.use == Use::Write ? "" : "const ", array.type.name());
  std::string arguments = "$t, " + std::exchange(array.start, "pointer") + ", ";
  std::vector<Record> records;
  if (!scope_.records.empty()) {
    Record& record = records.emplace_back(dice_.pick(scope_.records));
    const bool by_value = dice_.one_in(2);
    parameters += record.type + (by_value ? " record, " : "* record, ");
    arguments += (by_value ? "" : "&") + record.object + ", ";
    record.object = by_value ? "record" : "(*record)";
  }

  const std::string signature = fmt::format("{} {}({}", type.name(), name, parameters);
  const std::string exit =
      fmt::format("{{ out[ITEMS + gid * {}] ^= h; return value; }}", kRowWords);
  function(signature, exit, scope_.may_wait, [&] {
    add_variable("value", type);
    add_array(array);
    for (const Record& record : records) add_record(record);
    statements(3);
  });
  const std::string result = fresh_name("v");
  emit(type, "$T {} = {}({}ARGUMENTS, shared, counts);", result, name, arguments);
  add_variable(result, type);
}

}  // namespace gantry::random
