// Writes the statements, helpers and types of one random kernel.
//
// Every variable starts with a value and is mixed into the hash `h` as its scope ends. Side effects
// are whole statements, or are ordered by && and ||. A work-item writes only its own memory, except
// by atomics that commute, and reads another's only between barriers.
#pragma once

#include <fmt/core.h>

#include <cstdint>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "expressions.hpp"

namespace gantry::random {

struct KernelText {
  // They end with `void kernel<seed>(PARAMETERS, local <shared>* shared, local uint* counts)`.
  std::string definitions;
  Type shared;
};

class KernelWriter {
 public:
  explicit KernelWriter(std::uint64_t seed);

  KernelText write();

 private:
  // Elements in a row, to which a pointer may point.
  struct Array {
    std::string start;
    Type type;
    unsigned length;
    std::string space;
    Use use = Use::Write;
  };
  struct Member {
    Type type;
    unsigned length;  // 0 if it is no array.
  };
  struct Record {
    std::string type;
    std::vector<Member> members;
    bool is_addressable;  // Members of packed structs are not.
    std::string object;
  };
  // What may be used, and done, at a point of a function.
  struct Scope {
    std::vector<Place> places;
    std::vector<Array> arrays;
    std::vector<Record> records;
    std::vector<std::string> closing;  // Statements that end the block.
    std::string exit;                  // Leaves the function; empty if a barrier may lie ahead.
    std::string local_atomic;          // The one operation that may now be applied to `counts`.
    bool may_wait = false;             // The whole group is here, and `shared` is free.
    bool may_leave_loop = false;
    unsigned depth = 0;
  };
  using Step = std::function<void()>;

  // kernel_writer.cpp: text, scopes and functions.
  template <typename... Values>
  void emit(Type type, std::string_view form, const Values&... values) {
    line(fill(fmt::format(fmt::runtime(form), values...), type));
  }
  void line(const std::string& text);
  std::string fill(std::string_view form, Type type, bool uniform = false);
  std::string fresh_name(std::string_view stem);
  void block(const std::string& head, const Step& body);
  void statement();
  void statements(unsigned most);
  void function(const std::string& signature, const std::string& exit, bool may_wait,
                const Step& body);
  void call_helper();

  // data.cpp: variables and what changes them.
  static std::string mix(const std::string& value, Type type);
  void add_variable(const std::string& name, Type type, Use use = Use::Write);
  void add_array(const Array& array);
  void add_owned_array(const Array& array);
  void add_record(const Record& record);
  std::string initialisers(std::string_view form, Member member);
  Place writable_place();
  void declare_variable();
  void declare_array();
  void declare_table();
  void declare_struct();
  void declare_union();
  void declare_pointer();
  void assign();
  void assign_components(const Place& place);
  void access_as_vector();
  void access_as_bytes();
  void atomic();

  // control.cpp: branches, loops and barriers.
  std::string condition();
  void divergent_block(const std::string& head, const Step& start = {});
  void branch();
  void loop();
  void walk_array();
  void choose();
  void jump();
  void synchronise();
  void uniform_control();
  void exchange();
  void reduce();
  void count_locally();

  std::uint64_t seed_;
  Dice dice_;
  Type shared_;
  int budget_;  // Statements left.
  unsigned names_ = 0;
  Scope scope_;
  std::string definitions_;
  std::string body_;
};

}  // namespace gantry::random
