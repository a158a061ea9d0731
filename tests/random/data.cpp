// Variables, and the statements that change them.
#include <algorithm>
#include <numeric>
#include <utility>

#include "kernel_writer.hpp"
#include "program.hpp"

namespace gantry::random {
namespace {

// Keeps arrays and structs cheap to compile.
Type narrow_type(Dice& dice) {
  const Type type = any_type(dice);
  return type.with_width(std::min(type.width, 3U));
}

std::string brackets(unsigned length) { return length == 0 ? "" : fmt::format("[{}]", length); }

std::string as_word(const std::string& value, Type scalar) {
  if (scalar.is_real()) return fmt::format("(uint)(int)({} * 8)", value);
  return fmt::format(fmt::runtime(scalar.bits == 64 ? "(uint)({0} ^ {0} >> 29)" : "(uint){0}"),
                     value);
}

}  // namespace

std::string KernelWriter::mix(const std::string& value, Type type) {
  std::string text = "h = h * 33";
  for (unsigned i = 0; i < type.width; ++i) {
    const std::string part = type.is_vector() ? value + "." + swizzle({i}, type.width) : value;
    text += " + " + as_word(part, type.element());
    if (i > 0) text += fmt::format(" * {}", 2 * i + 1);
  }
  return text + ";";
}

void KernelWriter::add_variable(const std::string& name, Type type, Use use) {
  scope_.places.push_back({name, type, use});
  scope_.closing.push_back(mix(name, type));
  if (use == Use::Write) scope_.arrays.push_back({"(&" + name + ")", type, 1, "private"});
}

void KernelWriter::add_array(const Array& array) {
  scope_.arrays.push_back(array);
  scope_.places.push_back(
      {fmt::format("{}[`$x $x $d` % {}]", array.start, array.length), array.type, array.use});
}

// One that ends with the scope. An empty space means that no pointer may point into it.
void KernelWriter::add_owned_array(const Array& array) {
  add_array(array);
  if (array.space.empty()) scope_.arrays.pop_back();
  scope_.closing.push_back(fmt::format("for (int e = 0; e < {}; e++) {}", array.length,
                                       mix(array.start + "[e]", array.type)));
}

void KernelWriter::add_record(const Record& record) {
  scope_.records.push_back(record);
  for (std::size_t i = 0; i < record.members.size(); ++i) {
    const auto [type, length] = record.members[i];
    const std::string name = fmt::format("{}.m{}", record.object, i);
    if (length > 0) {
      add_owned_array({name, type, length, record.is_addressable ? "private" : ""});
    } else {
      add_variable(name, type);
      if (!record.is_addressable) scope_.arrays.pop_back();
    }
  }
}

// Some lists stop early, which makes the rest zero.
std::string KernelWriter::initialisers(std::string_view form, Member member) {
  const auto value = [&] {
    return Expressions(dice_, scope_.places, false).fill(form, member.type, 0);
  };
  if (member.length == 0) return value();
  std::string text = "{" + value();
  for (unsigned i = 1; i < member.length && !dice_.one_in(6); ++i) text += ", " + value();
  return text + "}";
}

// Favours the latest.
Place KernelWriter::writable_place() {
  std::vector<Place> places = scope_.places;
  std::erase_if(places, [](const Place& place) { return place.use != Use::Write; });
  return places[std::max({dice_.below(places.size()), dice_.below(places.size())})];
}

void KernelWriter::declare_variable() {
  const Type type = any_type(dice_);
  const std::string name = fresh_name("v");
  const bool uniform = scope_.depth > 1 && dice_.one_in(4);
  line(fill("$T " + name + " = $t;", type, uniform));
  add_variable(name, type, uniform ? Use::Uniform : Use::Write);
}

void KernelWriter::declare_array() {
  const Array array{fresh_name("a"), narrow_type(dice_), dice_.between(2, 5), "private"};
  line(fmt::format("{} {}[{}] = {};", array.type.name(), array.start, array.length,
                   initialisers("$t", {array.type, array.length})));
  add_owned_array(array);
  assign();
}

void KernelWriter::declare_table() {
  const Array table{fresh_name(fmt::format("table{}_", seed_)), narrow_type(dice_),
                    dice_.between(2, 9), "constant", Use::Uniform};
  definitions_ += fmt::format("constant {} {}[{}] = {};\n", table.type.name(), table.start,
                              table.length, initialisers("$k", {table.type, table.length}));
  add_array(table);
  line(mix(fill(scope_.places.back().form, table.type), table.type));
}

void KernelWriter::declare_struct() {
  Record record{fresh_name(fmt::format("Struct{}_", seed_)), {}, !dice_.one_in(4), fresh_name("s")};
  std::string members;
  std::string values;
  for (unsigned i = 0, count = dice_.between(2, 3); i < count; ++i) {
    const Member member{narrow_type(dice_), dice_.pick({0U, 0U, 0U, 2U, 3U})};
    record.members.push_back(member);
    members += fmt::format("{} m{}{}; ", member.type.name(), i, brackets(member.length));
    values += initialisers("$t", member) + ", ";
  }
  definitions_ +=
      fmt::format("typedef struct {}{{ {}}} {};\n",
                  record.is_addressable ? "" : "__attribute__((packed)) ", members, record.type);
  line(fmt::format("{} {} = {{{}}};", record.type, record.object, values));
  add_record(record);
  if (dice_.one_in(2)) return;

  const std::string copy = fresh_name("s");
  emit(kUint, "{} {} = {};", record.type, copy, record.object);
  assign();
  emit(kUint, "if ($c) {} = {};", record.object, copy);
}

// Its members fill it exactly, so that no store leaves bytes unspecified.
void KernelWriter::declare_union() {
  const Type whole = any_integer(dice_, dice_.pick({1U, 2U, 4U}));
  Type part = any_integer(dice_, 1);
  part.bits = std::min(part.bits, whole.bits);
  const unsigned length = whole.bits * whole.width / part.bits;
  const std::string name = fresh_name("u");
  emit(whole, "union {{ $T whole; {} parts[{}]; }} {} = {{$t}};", part.name(), length, name);
  add_variable(name + ".whole", whole);
  scope_.arrays.pop_back();
  add_array({name + ".parts", part, length, ""});
  scope_.arrays.pop_back();
  emit(part, "{} = $t;", scope_.places.back().form);
}

void KernelWriter::declare_pointer() {
  const Array first = dice_.pick(scope_.arrays);
  std::vector<Array> alike = scope_.arrays;
  std::erase_if(alike, [&](const Array& other) {
    return other.type != first.type || other.space != first.space || other.use != first.use;
  });
  const Array second = dice_.pick(alike);
  const unsigned skipped = dice_.below(second.length);
  const Array pointer{fresh_name("p"), first.type, std::min(first.length, second.length - skipped),
                      first.space, first.use == Use::Write ? Use::Write : Use::Read};
  emit(first.type, "{} {}$T* {} = $c ? {} : {} + {};", first.space,
       first.use == Use::Write ? "" : "const ", pointer.start, first.start, second.start, skipped);
  if (first.start == second.start)
    emit(kUint, "h += (uint)({} `== < >= -` {});", pointer.start, first.start);
  add_array(pointer);
  assign();
}

void KernelWriter::assign() {
  const Place place = writable_place();
  const Type type = place.type;
  if (type.is_vector() && dice_.one_in(2)) {
    assign_components(place);
  } else if (type.is_real() || dice_.one_in(2)) {
    emit(type, "{} = $t;", place.form);
  } else if (type.kind == Kind::Signed) {
    emit(type, "{} `^= |= &= >>=` $t;", place.form);
  } else if (dice_.one_in(4)) {
    emit(type, "{}`++ --`;", place.form);
  } else {
    emit(type, "{} `+= -= *= ^= <<=` $^$t;", place.form);
  }
}

void KernelWriter::assign_components(const Place& place) {
  std::vector<unsigned> components(place.type.width);
  std::iota(components.begin(), components.end(), 0);
  for (unsigned& component : components) {
    std::swap(component, components[dice_.below(components.size())]);
  }
  components.resize(dice_.between(1, std::min(place.type.width, 4U)));
  emit(place.type.with_width(components.size()), "{}.{} = $t;", place.form,
       swizzle(components, place.type.width));
}

void KernelWriter::access_as_vector() {
  std::vector<Array> rows = scope_.arrays;
  std::erase_if(rows,
                [](const Array& array) { return array.type.is_vector() || array.length < 2; });
  const Array array = dice_.pick(rows);
  const Type type = array.type.with_width(dice_.between(2, std::min(array.length, 4U)));
  const std::string address =
      fmt::format("0, {} + $x % {}", array.start, array.length - type.width + 1);
  if (array.use == Use::Write && dice_.one_in(2)) return emit(type, "vstore$w($t, {});", address);
  const std::string name = fresh_name("v");
  emit(type, "$T {} = vload$w({});", name, address);
  add_variable(name, type);
}

// Leaves out reals, whose bits are not free, and vectors of three, which have padding.
void KernelWriter::access_as_bytes() {
  std::vector<Array> plain = scope_.arrays;
  std::erase_if(plain,
                [](const Array& array) { return array.type.is_real() || array.type.width == 3; });
  const Array array = dice_.pick(plain);
  const bool writes = array.use == Use::Write && dice_.one_in(2);
  const std::string byte =
      fmt::format("(({} {}uchar*){})[$x % {}]", array.space, writes ? "" : "const ", array.start,
                  array.length * array.type.width * array.type.bits / 8);
  emit(kUchar, writes ? "{} = $t;" : "h += {};", byte);
}

// Each total has operations that commute with each other, and no work-item sees its value.
void KernelWriter::atomic() {
  if (!scope_.local_atomic.empty()) return emit(kUint, "{};", scope_.local_atomic);
  constexpr std::array<const char*, kTotalWords> kOperations{
      "atomic_`add sub`(totals, $t)", "atomic_xor(totals + 1, $t)", "atomic_max(totals + 2, $t)",
      "atomic_min((global int*)totals + 3, $s)"};
  emit(kUint, "{};", dice_.pick(kOperations));
}

}  // namespace gantry::random
