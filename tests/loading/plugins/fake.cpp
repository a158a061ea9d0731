// Three backends, written with the SDK, whose drivers and devices are whatever their options say;
// and a pass, a compiler and an operation for the programs of plain.c.
#include <cstdlib>
#include <memory>
#include <string>

#include "gantry/sdk.hpp"
#include "gantry/support/text.hpp"

namespace {

using gantry::Error;
namespace sdk = gantry::sdk;

struct FakeMark {
  static bool reached(bool /*wait*/) { return true; }
  static double seconds_since(const FakeMark& /*start*/) { return 0; }
};

struct FakeQueue {
  static void submit(std::span<const gantry_command> /*commands*/) {}
  static void finish() {}
  static std::unique_ptr<FakeMark> mark(bool /*timed*/) { return std::make_unique<FakeMark>(); }
};

struct FakeKernel {
  static std::uint32_t max_group_size() { return 1; }
};

class FakeDevice {
 public:
  const std::string& target() const { return target_; }
  static gantry_allocation allocate(gantry_memory_kind /*kind*/, std::uint64_t /*size*/) {
    throw Error(GANTRY_ERROR_OUT_OF_MEMORY, "a fake device has no memory");
  }
  static void deallocate(void* /*handle*/) {}
  static std::unique_ptr<FakeQueue> create_queue() { return std::make_unique<FakeQueue>(); }
  static std::unique_ptr<FakeKernel> load(std::string_view /*code*/,
                                          const gantry_kernel_info& /*info*/) {
    return std::make_unique<FakeKernel>();
  }

 private:
  std::string target_ = "fake";
};

enum class Driver { Auto, Missing, Aborts, Throws };

bool says(std::string_view device, std::string_view word) {
  return device.find(word) != std::string_view::npos;
}

std::vector<std::string_view> scripted_devices(const sdk::Options& options) {
  auto devices = gantry::support::split(options.text("devices"), '/');
  std::erase(devices, "");
  return devices;
}

struct Identity {
  const char* name;
  const char* alias;
  std::int32_t priority;
  const char* devices;
};

template <const Identity& kIdentity>
struct FakeBackend {
  static sdk::BackendDescription describe() {
    return {
        .name = kIdentity.name,
        .help = "Pretends",
        .priority = kIdentity.priority,
        .aliases = {kIdentity.alias},
        .options = {
            sdk::Option::device("device_id", "Which device").alias("device"),
            sdk::Option::index("platform_id", "Which platform").alias("platform"),
            sdk::Option::integer("num_threads", 0, 0, 100000, "How many").alias("threads"),
            sdk::Option::boolean("enable_simd", true, "Whether").alias("simd"),
            sdk::Option::choice("driver", {"auto", "missing", "aborts", "throws"}, "Its state"),
            sdk::Option::string("devices", kIdentity.devices, "Words for each, between slashes"),
            sdk::Option::string("version", "1", "The driver's"),
            sdk::Option::real("share", "0.5", "How much"),
        }};
  }

  static void list(const sdk::Options& options, const sdk::DeviceList& list) {
    switch (options.choice<Driver>("driver")) {
      case Driver::Missing: throw Error(GANTRY_ERROR_UNAVAILABLE, "the driver is too old");
      case Driver::Aborts: std::abort();
      case Driver::Throws: throw std::logic_error("not a gantry::Error");
      case Driver::Auto: break;
    }
    const std::string version(options.text("version"));
    std::uint8_t id = 0;
    for (const std::string_view words : scripted_devices(options)) {
      const std::string name(words);
      list.add({.id = id,
                .uuid = {0xab, static_cast<std::uint8_t>(id)},
                .name = name.c_str(),
                .driver_version = version.c_str(),
                .unusable_reason = says(words, "ancient") ? "it is too old" : nullptr,
                .kind = says(words, "cpu") ? GANTRY_DEVICE_CPU : GANTRY_DEVICE_GPU,
                .is_software = says(words, "software"),
                .rank = says(words, "fast") ? 1 : 0,
                .features = says(words, "fp64") ? std::uint64_t{GANTRY_FEATURE_FP64} : 0,
                .total_memory = std::uint64_t{says(words, "big") ? 8U : 1U} << 30});
      ++id;
    }
  }

  static std::unique_ptr<FakeDevice> open(const sdk::Options& options, std::uint32_t id) {
    const std::string_view words = scripted_devices(options).at(id);
    if (says(words, "untouchable") || options.index("device_id") != id) std::abort();
    if (says(words, "busy")) throw Error(GANTRY_ERROR_DEVICE, "another process has it");
    return std::make_unique<FakeDevice>();
  }
};

constexpr Identity kFirst{"first", "one", 30, "gpu"};
constexpr Identity kSecond{"second", "two", 20, "gpu"};
constexpr Identity kHost{"host", "processor", 0, "cpu"};

// Adds 1 to a polynomial's constant if the build defines anything.
struct IncrementPass {
  static sdk::PassDescription describe() { return {.name = "increment", .format = "coefficients"}; }

  static void run(std::string_view ir, const gantry_manifest& manifest,
                  const gantry_build_options& options, const sdk::ProgramOutput& output) {
    if (options.define_count == 0) return;
    std::string terms(ir);
    ++terms.front();
    output.warning("incremented");
    output.program(terms, manifest);
  }
};

struct CachedCompiler {
  static sdk::CompilerDescription describe() {
    return {.backend = kFirst.name, .format = "coefficients", .is_cacheable = true};
  }
  static std::string compile(const gantry_compile_request& request) {
    return std::string(sdk::view_of(request.ir));
  }
};

// A rival to plain.c's operation, with a lower priority and an answer of its own: x + 7.
struct RivalPower {
  static sdk::OperationDescription describe() {
    return {.name = "power", .priority = -1, .operands = {"out", "in"}};
  }

  static void answer(const sdk::OperationRequest& request, const sdk::Answer& answer) {
    const gantry_plan_argument arguments[] = {{.buffer = 0}, {.buffer = 1}};
    answer.launch({.language = "polynomial",
                   .source = sdk::bytes_of(std::string_view("71")),
                   .kernel = "evaluate",
                   .range = {.dimensions = 1, .global = {request.operands[0].shape[0], 1, 1}},
                   .argument_count = 2,
                   .arguments = arguments});
  }
};

}  // namespace

GANTRY_PLUGIN("fake", "2.5", registrar) {
  registrar.add_backend<FakeBackend<kHost>>();
  registrar.add_backend<FakeBackend<kFirst>>();
  registrar.add_backend<FakeBackend<kSecond>>();
  registrar.add_pass<IncrementPass>();
  registrar.add_compiler<CachedCompiler>();
  registrar.add_operation<RivalPower>();
}
