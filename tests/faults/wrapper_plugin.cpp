// The cpu plugin, with a saboteur between the runtime and its device and queue tables.
#include <dlfcn.h>

#include <cstring>
#include <tuple>

#include "common/install_tree.hpp"
#include "common/saboteur.hpp"
#include "gantry/plugin.h"

namespace gantry::test {
namespace {

Saboteur saboteur;

enum class Sort { Plain, Maker, Wait };

template <typename Member, typename Table>
Table table_with(Member Table::*);

// Each has the function that it replaced.
template <auto kMember>
struct Wrap {
  using Table = decltype(table_with(kMember));
  static inline std::remove_reference_t<decltype(Table{}.*kMember)> real;

  // A wait that fails has still waited, as its contract says.
  template <Sort kSort>
  static void fallible(Table& table) {
    real = table.*kMember;
    table.*kMember = [](auto... inputs) {
      const bool fails = saboteur.strikes();
      const gantry_status status = !fails || kSort == Sort::Wait ? real(inputs...) : GANTRY_OK;
      if (!fails) {
        if (kSort == Sort::Maker && status == GANTRY_OK) ++saboteur.live_objects;
        return status;
      }
      const gantry_sink* error = std::get<sizeof...(inputs) - 1>(std::tie(inputs...));
      error->write(error->context, "sabotage", std::strlen("sabotage"));
      return kSort == Sort::Maker ? GANTRY_ERROR_OUT_OF_MEMORY : GANTRY_ERROR_DEVICE;
    };
  }

  static void ender(Table& table) {
    real = table.*kMember;
    table.*kMember = [](auto... inputs) {
      --saboteur.live_objects;
      real(inputs...);
    };
  }
};

gantry_queue_table wrapped(gantry_queue_table table) {
  using Table = gantry_queue_table;
  Wrap<&Table::submit>::fallible<Sort::Plain>(table);
  Wrap<&Table::finish>::fallible<Sort::Wait>(table);
  Wrap<&Table::mark>::fallible<Sort::Maker>(table);
  Wrap<&Table::check_mark>::fallible<Sort::Plain>(table);
  Wrap<&Table::seconds_between>::fallible<Sort::Plain>(table);
  Wrap<&Table::destroy_mark>::ender(table);
  Wrap<&Table::destroy>::ender(table);
  return table;
}

gantry_device_table wrapped(gantry_device_table table) {
  using Table = gantry_device_table;
  static const gantry_queue_table queue = wrapped(*table.queue);
  table.queue = &queue;
  Wrap<&Table::allocate>::fallible<Sort::Maker>(table);
  Wrap<&Table::create_queue>::fallible<Sort::Maker>(table);
  Wrap<&Table::load>::fallible<Sort::Maker>(table);
  Wrap<&Table::prepare>::fallible<Sort::Maker>(table);
  Wrap<&Table::replay>::fallible<Sort::Plain>(table);
  Wrap<&Table::deallocate>::ender(table);
  Wrap<&Table::unload>::ender(table);
  Wrap<&Table::discard>::ender(table);
  Wrap<&Table::close>::ender(table);
  return table;
}

gantry_device_factory wrapped(gantry_device_factory factory) {
  static const gantry_device_table device = wrapped(*factory.device);
  factory.device = &device;
  Wrap<&gantry_device_factory::list>::fallible<Sort::Plain>(factory);
  Wrap<&gantry_device_factory::open>::fallible<Sort::Maker>(factory);
  return factory;
}

const gantry_plugin& real_plugin() {
  void* const library = dlopen((install_tree() / "lib/gantry/gantry-cpu.so").c_str(), RTLD_NOW);
  return *reinterpret_cast<decltype(&gantry_plugin_entry)>(dlsym(library, "gantry_plugin_entry"))();
}

gantry_status register_wrapped(const gantry_registrar* registrar, const gantry_sink* error) {
  static const auto add_device = registrar->add_device;
  gantry_registrar wrapping = *registrar;
  wrapping.add_device = [](void* context, const gantry_device_factory* real) {
    static const gantry_device_factory factory = wrapped(*real);
    add_device(context, &factory);
  };
  return real_plugin().register_factories(&wrapping, error);
}

}  // namespace
}  // namespace gantry::test

gantry::test::Saboteur* gantry_test_saboteur() { return &gantry::test::saboteur; }

// Its name hides the real one, which is in a later folder.
const gantry_plugin* gantry_plugin_entry() {
  static const gantry_plugin plugin{GANTRY_ABI_MAJOR, sizeof plugin, "cpu", "1",
                                    gantry::test::register_wrapped};
  return &plugin;
}
