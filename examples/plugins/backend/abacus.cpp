// A whole backend. Its memory is the host's, and it runs OpenCL C by interpreting the IR, slowly.
// Options, argument checks, pooling, asynchrony and callbacks are all the runtime's work.
#include <algorithm>
#include <bit>
#include <chrono>
#include <cmath>
#include <cstring>
#include <gantry/ir/builtins.hpp>
#include <gantry/ir/evaluate.hpp>
#include <gantry/ir/prepare.hpp>
#include <gantry/ir/serialize.hpp>
#include <gantry/ir/walk.hpp>
#include <gantry/sdk.hpp>
#include <map>

namespace {

namespace ir = gantry::ir;
namespace sdk = gantry::sdk;
using ir::Op;
using Bits = std::uint64_t;  // Any value of a kernel's. A pointer is the host's own address.

// Memory comes in lines, which gives it the alignment that the runtime asks for.
struct alignas(128) Line {
  std::byte bytes[128];
};
std::size_t lines_for(std::uint64_t bytes) { return bytes / sizeof(Line) + 1; }

char* memory_at(Bits address) { return std::bit_cast<char*>(address); }
Bits address_of(const void* memory) { return std::bit_cast<Bits>(memory); }
char* start_of(gantry_region part) { return memory_at(address_of(part.allocation) + part.offset); }

Bits load(const void* memory, unsigned size) {
  Bits bits = 0;
  std::memcpy(&bits, memory, size);
  return bits;
}

// The built-ins that have no portable body; see gantry/ir/builtins.hpp.
template <typename Real, typename Word>
Bits real_builtin(std::string_view name, std::span<const Bits> bits) {
  const auto at = [&](int i) { return std::bit_cast<Real>(static_cast<Word>(bits[i])); };
  return std::bit_cast<Word>(name.starts_with("fma.")       ? std::fma(at(0), at(1), at(2))
                             : name.starts_with("fmin")     ? std::fmin(at(0), at(1))
                             : name.starts_with("fmax")     ? std::fmax(at(0), at(1))
                             : name.starts_with("copysign") ? std::copysign(at(0), at(1))
                             : name.starts_with("fabs")     ? std::fabs(at(0))
                             : name.starts_with("sqrt")     ? std::sqrt(at(0))
                             : name.starts_with("floor")    ? std::floor(at(0))
                             : name.starts_with("ceil")     ? std::ceil(at(0))
                             : name.starts_with("trunc")    ? std::trunc(at(0))
                                                            : std::rint(at(0)));
}

Bits builtin(std::string_view name, ir::Type type, std::span<const Bits> bits) {
  if (type == ir::Type::F32) return real_builtin<float, std::uint32_t>(name, bits);
  if (type == ir::Type::F64) return real_builtin<double, std::uint64_t>(name, bits);
  if (name.starts_with("clz")) return std::countl_zero(bits[0]) - (64 - ir::bit_width(type));
  if (name.starts_with("popcount")) return std::popcount(bits[0]);
  const auto wide = [&](int i) -> __uint128_t {
    return name.starts_with("mul_hi.u") ? __int128_t{bits[i]} : ir::as_signed(type, bits[i]);
  };
  return ir::as_unsigned(type, wide(0) * wide(1) >> ir::bit_width(type));
}

struct Kernel {
  static std::uint32_t max_group_size() { return 1024; }
  ir::Module module;  // Its one function is the kernel.
};

// Runs a launch, a group at a time. Its work-items go in step, so a barrier has nothing to do.
class Launch {
 public:
  explicit Launch(const gantry_launch_command& command)
      : command_(command), module_(static_cast<Kernel*>(command.kernel)->module) {}

  void run() {
    const auto& [dimensions, local, global, offset] = command_.range;
    const auto each_id = [](const auto& end, const auto& step, const auto& visit) {
      for (Bits z = 0; z < end[2]; z += step[2])
        for (Bits y = 0; y < end[1]; y += step[1])
          for (Bits x = 0; x < end[0]; x += step[0]) visit(Id{x, y, z});
    };
    each_id(global, local, [&](Id corner) {
      Id size;  // A kernel that cannot tell may get a smaller group at the edge.
      for (int i = 0; i < 3; ++i) size[i] = std::min<Bits>(local[i], global[i] - corner[i]);
      std::vector<Item> group;
      const std::vector<Bits> values(kernel_.types.size());
      each_id(size, Id{1, 1, 1}, [&](Id id) { group.push_back({corner, id, values}); });
      Items items;
      for (Item& item : group) items.push_back(&item);
      run(ir::Instruction{}, kernel_.body, items);
    });
  }

 private:
  using Id = std::array<Bits, 3>;
  using Scratch = std::map<const void*, std::vector<Line>>;  // By what declares it.
  struct Item {
    Id corner, id;
    std::vector<Bits> values;
    Scratch scratch = {};
    Bits& operator[](ir::Value value) { return values[ir::index_of(value)]; }
  };
  using Items = std::vector<Item*>;

  // Runs a block of `owner` for the work-items that enter it.
  void run(const ir::Instruction& owner, const ir::Block& block, Items items) {
    const auto& yielded = owner.op == Op::Loop ? block.parameters : owner.results;
    for (Item* item : items) assign(*item, block.parameters, owner.operands);
    while (!items.empty()) {
      for (const ir::Instruction& step : block.instructions) {
        for (std::size_t arm = 0; arm < step.blocks.size(); ++arm) {
          Items entering = items;
          std::erase_if(entering, [&](Item* item) {
            return step.op != Op::Loop && ir::arm_taken(step, (*item)[step.operands[0]]) != arm;
          });
          run(step, step.blocks[arm], std::move(entering));
        }
        if (step.op == Op::BreakIf) {
          std::erase_if(items, [&](Item* item) {
            assign(*item, owner.results, std::span(step.operands).subspan(1));
            return (*item)[step.operands[0]] != 0;
          });
        } else if (ir::is_memory_access(step.op)) {
          for (Item* item : items) access(step, *item);
        } else if (ir::is_pure(step.op)) {
          for (Item* item : items) (*item)[step.result()] = compute(step, *item);
        }
      }
      for (Item* item : items) assign(*item, yielded, block.yields);
      if (owner.op != Op::Loop) return;
    }
  }

  // Reads them all before it writes any, as a loop may swap two.
  std::span<const Bits> read(Item& item, std::span<const ir::Value> values) {
    bits_.clear();
    for (const ir::Value value : values) bits_.push_back(item[value]);
    return bits_;
  }
  void assign(Item& item, std::span<const ir::Value> to, std::span<const ir::Value> from) {
    const std::span bits = read(item, from);
    for (std::size_t i = 0; i < to.size(); ++i) item[to[i]] = bits[i];
  }

  void access(const ir::Instruction& step, Item& item) {
    char* memory = memory_at(item[step.operands[0]]);
    for (const ir::Value value : ir::moved_values(step)) {
      const unsigned size = ir::byte_size(kernel_.type_of(value));
      if (step.op == Op::Load) item[value] = load(memory, size);
      if (step.op == Op::Store) std::memcpy(memory, &item[value], size);
      memory += size;
    }
  }

  Bits compute(const ir::Instruction& step, Item& item) {
    const gantry_range& range = command_.range;
    const ir::Type type = kernel_.type_of(step.result());
    const std::uint32_t i = step.index;
    const auto reserve = [](Scratch& scratch, const void* owner, std::uint64_t size) {
      return address_of(scratch.try_emplace(owner, lines_for(size)).first->second.data());
    };
    switch (step.op) {
      case Op::Constant: return step.immediate;
      case Op::GlobalId: return range.offset[i] + item.corner[i] + item.id[i];
      case Op::LocalId: return item.id[i];
      case Op::GroupId: return item.corner[i] / range.local[i];
      case Op::GlobalSize: return range.global[i];
      case Op::LocalSize: return range.local[i];
      case Op::GroupCount: return range.global[i] / range.local[i];
      case Op::GlobalOffset: return range.offset[i];
      case Op::WorkDimensions: return range.dimensions;
      case Op::ConstantAddress: return address_of(module_.constants[i].bytes.data());
      case Op::VariableAddress: {
        const ir::Variable& variable = kernel_.variables[i];
        const bool is_local = variable.pointer_type == ir::Type::LocalPointer;
        return reserve(is_local ? local_ : item.scratch, &variable, variable.size);
      }
      case Op::Argument: {
        const auto& [region, value] = command_.arguments[i];
        if (value) return load(memory_at(address_of(value) + step.immediate), ir::byte_size(type));
        return type == ir::Type::LocalPointer ? reserve(local_, &region, region.size)
                                              : address_of(start_of(region));
      }
      default: break;
    }
    const ir::Type source = kernel_.type_of(step.operands[0]);
    return step.op == Op::Builtin ? builtin(step.name, source, read(item, step.operands))
                                  : ir::evaluate(step.op, source, type, read(item, step.operands));
  }

  const gantry_launch_command& command_;
  const ir::Module& module_;
  const ir::Function& kernel_ = module_.functions.front();
  Scratch local_;
  std::vector<Bits> bits_;
};

// Work is done when it is submitted, so a mark is only a time, and there is nothing to wait for.
struct Mark {
  static bool reached(bool /*wait*/) { return true; }
  double seconds_since(const Mark& start) const { return (time - start.time).count(); }
  std::chrono::duration<double> time = std::chrono::steady_clock::now().time_since_epoch();
};

struct Queue {
  void submit(std::span<const gantry_command> commands) {
    for (const gantry_command& command : commands) sdk::dispatch(command, *this);
  }
  static void finish() {}
  static std::unique_ptr<Mark> mark(bool /*timed*/) { return std::make_unique<Mark>(); }

  static void launch(const gantry_launch_command& command) { Launch(command).run(); }
  static void copy(const gantry_copy_command& command) {
    std::memcpy(start_of(command.destination), start_of(command.source), command.source.size);
  }
  static void upload(const gantry_transfer_command& command) {
    std::memmove(start_of(command.region), command.host, command.region.size);
  }
  static void download(const gantry_transfer_command& command) {
    std::memmove(command.host, start_of(command.region), command.region.size);
  }
  static void fill(const gantry_fill_command& command) {
    for (std::uint64_t i = 0; i < command.region.size; i += command.pattern_size) {
      std::memcpy(start_of(command.region) + i, command.pattern, command.pattern_size);
    }
  }
};

struct Device {
  static constexpr std::uint32_t kTraits = GANTRY_TRAIT_SURVIVES_FORK;

  const std::string& target() const { return model; }
  void attach_log(sdk::Log given) noexcept { log = given; }
  static gantry_allocation allocate(gantry_memory_kind /*kind*/, std::uint64_t size) {
    Line* lines = new Line[lines_for(size)];
    return {.handle = lines, .host_address = lines};
  }
  static void deallocate(void* handle) noexcept { delete[] static_cast<Line*>(handle); }
  static std::unique_ptr<Queue> create_queue() { return std::make_unique<Queue>(); }
  std::unique_ptr<Kernel> load(std::string_view code, const gantry_kernel_info& info) const {
    log.write(GANTRY_LOG_INFO, std::string("kernel '") + info.name + "' will be interpreted");
    return std::make_unique<Kernel>(ir::deserialize(code));
  }

  std::string model = "abacus";  // What the compiler is told of the device.
  sdk::Log log;
};

struct Backend {
  static sdk::BackendDescription describe() {
    return {.name = "abacus",
            .help = "An interpreter",
            .options = {sdk::Option::device("device_id", "Which device").alias("device"),
                        sdk::Option::integer("devices", 1, 1, 8, "How many to pretend there are")}};
  }
  static void list(sdk::Options options, sdk::DeviceList devices) {
    for (std::uint32_t id = 0; id < options.integer("devices"); ++id) {
      devices.add({.id = id,
                   .name = "Abacus",
                   .kind = GANTRY_DEVICE_ACCELERATOR,
                   .is_software = true,  // So `auto` takes it last.
                   .compute_units = 1,
                   .preferred_group_size = 64,
                   .max_group_size = Kernel::max_group_size(),
                   .max_group_extent = {1024, 1024, 1024},
                   .features = GANTRY_FEATURE_FP64,  // The runtime refuses kernels with atomics.
                   .local_memory = 1 << 16,
                   .total_memory = 1 << 30,
                   .free_memory = GANTRY_UNKNOWN_SIZE,
                   .max_allocation = 1 << 30});
    }
  }
  static auto open(sdk::Options, std::uint32_t /*id*/) { return std::make_unique<Device>(); }
};

// Its "code" is the IR of one kernel, with all calls inlined.
struct Compiler {
  static sdk::CompilerDescription describe() { return {.backend = "abacus"}; }
  static std::string compile(const gantry_compile_request& request) {
    const ir::Module& bodies = ir::portable_builtins();
    const auto has_no_body = [&](std::string_view name) {
      return std::ranges::count(bodies.functions, name, &ir::Function::name) == 0;
    };
    const ir::Module program = ir::deserialize(sdk::view_of(request.ir));
    return ir::serialize(ir::prepare_kernel(program, request.kernel->name, {&bodies, has_no_body}));
  }
};

}  // namespace

GANTRY_PLUGIN("abacus", "1.0", registrar) {
  registrar.add_backend<Backend>();
  registrar.add_compiler<Compiler>();
}
