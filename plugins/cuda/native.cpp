#include "native.hpp"

#include <cxxabi.h>
#include <elf.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <map>
#include <span>

#include "gantry/ir/gpu/lower.hpp"
#include "gantry/support/native_manifest.hpp"

namespace gantry::cuda {
namespace {

struct Entry {
  std::string name;  // As users call it.
  std::string symbol;
};

// "_Z5scaleIfEvPT_" gives "scale<float>".
std::string readable_name(const std::string& symbol) {
  if (!symbol.starts_with("_Z")) return symbol;
  const std::unique_ptr<char, void (*)(void*)> demangled(
      abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr), std::free);
  if (!demangled) return symbol;
  std::string_view name = demangled.get();
  if (name.starts_with("void ")) name.remove_prefix(std::strlen("void "));
  for (int depth = 0; name.ends_with(')') || depth > 0; name.remove_suffix(1)) {
    depth += static_cast<int>(name.ends_with(')')) - static_cast<int>(name.ends_with('('));
  }
  return std::string(name);
}

// Sorted by name. Overloads keep their symbols as names.
std::vector<Entry> entries_of(const Module& module) {
  const Context::Scope cuda(module.context());
  unsigned count = 0;
  cuda->check(cuda->cuModuleGetFunctionCount(&count, module.handle()), "count the kernels");
  if (count == 0) return {};
  std::vector<CUfunction> functions(count);
  cuda->check(cuda->cuModuleEnumerateFunctions(functions.data(), count, module.handle()),
              "list the kernels");
  std::vector<Entry> entries;
  std::map<std::string, int> uses;
  for (CUfunction function : functions) {
    const char* symbol = nullptr;
    cuda->check(cuda->cuFuncGetName(&symbol, function), "name the kernel");
    entries.push_back({readable_name(symbol), symbol});
    ++uses[entries.back().name];
  }
  for (Entry& entry : entries) {
    if (uses[entry.name] > 1) entry.name = entry.symbol;
  }
  std::ranges::sort(entries, {}, &Entry::name);
  return entries;
}

void reflect(const Module& module, const Entry& entry, support::NativeManifest& manifest) {
  const Driver& driver = module.context().driver();
  const Context::Scope current(module.context());
  CUfunction function = nullptr;
  driver.check(driver.cuModuleGetFunction(&function, module.handle(), entry.symbol.c_str()),
               "find the kernel");
  manifest.add_kernel(entry.name).local_memory =
      attribute_of(driver, function, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
  for (std::size_t i = 0;; ++i) {
    std::size_t offset = 0;
    std::size_t size = 0;
    const CUresult result = driver.cuFuncGetParamInfo(function, i, &offset, &size);
    if (result == CUDA_ERROR_INVALID_VALUE) break;  // Past the last one.
    driver.check(result, "describe the kernel");
    manifest
        .add_parameter(GANTRY_PARAMETER_UNKNOWN, fmt::format("parameter{}", i),
                       fmt::format("{} bytes", size))
        .size = size;
  }
  manifest.add_parameter(GANTRY_PARAMETER_LOCAL, "shared", "extern __shared__").is_optional = true;
}

// The driver is given no size: it reads as far as the file's header says.
void check_whole_cubin(std::string_view cubin, const char* name) {
  Elf64_Ehdr header{};
  if (cubin.size() >= sizeof header) std::memcpy(&header, cubin.data(), sizeof header);
  const auto holds = [&](std::uint64_t start, std::uint64_t count, std::uint64_t size) {
    return start <= cubin.size() && count * size <= cubin.size() - start;
  };
  if (std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_machine != EM_CUDA ||
      !holds(header.e_shoff, header.e_shnum, header.e_shentsize) ||
      !holds(header.e_phoff, header.e_phnum, header.e_phentsize)) {
    throw Error(GANTRY_ERROR_COMPILE, fmt::format("{} is not a cubin, or is cut short", name));
  }
}

std::string compile_cuda_c(const Target& target, const gantry_source& source,
                           const sdk::ProgramOutput& output) {
  const Nvrtc nvrtc = Nvrtc::open(target);
  const gantry_build_options& given = *source.options;
  std::vector<std::string> options(given.flags, given.flags + given.flag_count);
  for (const char* define : std::span(given.defines, given.define_count)) {
    options.push_back(fmt::format("--define-macro={}", define));
  }
  for (const char* folder : std::span(given.include_dirs, given.include_dir_count)) {
    options.push_back(fmt::format("--include-path={}", folder));
  }
  options.push_back("--include-path=" + nvrtc.include_folder());
  Nvrtc::Output compiled =
      nvrtc.compile(std::string(sdk::view_of(source.text)), source.name, std::move(options));
  if (!compiled.warnings.empty()) output.warning(compiled.warnings);
  return std::move(compiled.code);
}

}  // namespace

void NativePrograms::build(std::string_view language, const gantry_source& source,
                           const sdk::ProgramOutput& output) {
  if (context_.driver().version() < kFirstReflectingDriver) {
    throw Error(
        GANTRY_ERROR_UNSUPPORTED,
        fmt::format("native kernels need a driver for CUDA 12.4 or later, and this one is for {}",
                    context_.driver().version_text()));
  }
  const std::string_view text = sdk::view_of(source.text);
  if (language == "cubin") check_whole_cubin(text, source.name);
  const std::string image =
      language == "cuda-c" ? compile_cuda_c(target_, source, output) : std::string(text);

  const Module module(context_, image);
  support::NativeManifest manifest(source.name);
  for (const Entry& entry : entries_of(module)) reflect(module, entry, manifest);
  output.program(builds_.code_for(image), manifest.finish());
}

std::unique_ptr<Kernel> NativePrograms::load(std::string_view code,
                                             const gantry_kernel_info& info) {
  std::shared_ptr<const Module> module = builds_.share(
      code, [&](std::string_view image) { return Module(context_, std::string(image)); });
  const std::vector<Entry> entries = entries_of(*module);
  const auto entry = std::ranges::find(entries, info.name, &Entry::name);
  if (entry == entries.end()) {
    throw Error(GANTRY_ERROR_NOT_FOUND, fmt::format("the code has no kernel '{}'", info.name));
  }
  return std::make_unique<Kernel>(std::move(module), entry->symbol, std::nullopt);
}

std::array<std::uint32_t, 3> native_grid(const gantry_range& range) {
  std::array<std::uint32_t, 3> groups{};
  for (unsigned axis = 0; axis < 3; ++axis) {
    if (range.offset[axis] != 0) {
      throw Error(GANTRY_ERROR_UNSUPPORTED, "a native CUDA kernel cannot take a global offset");
    }
    const std::uint64_t count = range.global[axis] / range.local[axis];
    if (count > ir::kUsualMaxGroups[axis]) {
      throw Error(GANTRY_ERROR_UNSUPPORTED,
                  fmt::format("a native CUDA kernel can have {} groups on axis {}, not {}",
                              ir::kUsualMaxGroups[axis], "xyz"[axis], count));
    }
    groups[axis] = static_cast<std::uint32_t>(count);
  }
  return groups;
}

}  // namespace gantry::cuda
