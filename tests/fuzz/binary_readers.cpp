// Arrays, IR, bundles and cache entries.
#include <algorithm>
#include <filesystem>

#include "common/reseal.hpp"
#include "gantry/ir/gpu/lower.hpp"
#include "gantry/ir/manifest.hpp"
#include "gantry/ir/prepare.hpp"
#include "gantry/ir/serialize.hpp"
#include "gantry/ir/text.hpp"
#include "gantry/ir/verify.hpp"
#include "gantry/job.hpp"
#include "jobs/arrays.hpp"
#include "reader.hpp"

namespace gantry::fuzz {
namespace {

bool always_native(std::string_view /*builtin*/) { return true; }

ir::Module module_of(const Site& site) {
  return ir::parse_text(compile_file(site.runtime, site.program, {.emit = "ir"}).bytes);
}

void check_module(const ir::Module& module) {
  const std::string bytes = ir::serialize(module);
  require("IR survives as bytes", [&] { return ir::serialize(ir::deserialize(bytes)) == bytes; });
  ir::to_text(module, ir::Locations::Show);
  const ir::Manifest manifest(module);
  for (const auto* kernel : std::span(manifest.get().kernels, manifest.get().kernel_count)) {
    const ir::Module ready = ir::prepare_kernel(module, kernel->name, {.is_native = always_native});
    require("a prepared kernel is sound", [&] { return ir::verify(ready), true; });
  }
}

// Launches the site's kernels, with whatever the program's manifest now says of them.
void launch_kernels(const Program& program) {
  const Stream stream = program.device().stream();
  const Buffer bytes = program.device().allocate_bytes(256);
  const Image image(program.device().allocate<float>(4), {2, 2}, GANTRY_ORDER_R);
  const Range range{.global = {4}};
  stream.launch(program.kernel("scale"), range, bytes, bytes, 2);
  stream.launch(program.kernel("size_up"), range, bytes, image, Sampler{});
  const std::array pair{1, 2};
  stream.dry_run(program.kernel("mix_up"), range,
                 Arguments().add(bytes).add(Local{16}).add(pair).add(pair).add(5));
}

// A sealed file can say anything of itself, so the runtime may blame the plugin that made it.
void use_forgery(const std::function<void()>& use) { test::failure_of(use); }

std::string only_entry_in(const std::string& folder) {
  for (const auto& file : std::filesystem::directory_iterator(folder)) {
    if (file.path().extension() == ".gantry-cache") return file.path();
  }
  report_fault("nothing was cached");
}

}  // namespace

Reader npy_reader(const Site& site) {
  const std::string path = site.folder.path("a.npy");
  Reader reader{.read = [&site, path](const std::string& bytes) {
    NdArray array = load_array(site.folder.write("a.npy", bytes));
    const auto elements = test::values_of<char>(array);
    require("an array has its layout's size",
            [&] { return elements.size() == array.layout().byte_size(); });
  }};
  for (const ArrayLayout& layout : {ArrayLayout{GANTRY_DTYPE_BOOL, {}},
                                    {GANTRY_DTYPE_INT16, {2, 3, 2}},
                                    {GANTRY_DTYPE_FLOAT32, {4, 0}},
                                    {GANTRY_DTYPE_COMPLEX64, {3}}}) {
    NdArray array(layout);
    std::ranges::fill(array.bytes(), std::byte{1});
    test::save(path, std::move(array));
    std::string file = reader.seeds.emplace_back(site.folder.read("a.npy"));
    reader.seeds.push_back(file.replace(file.find("False"), 5, "True "));
  }
  return reader;
}

Reader ir_reader(const Site& site) {
  const ir::Module module = module_of(site);
  Reader reader{{ir::serialize(module)},
                [](const std::string& bytes) { check_module(ir::deserialize(bytes)); }};
  for (const ir::Function& function : module.functions) {
    if (!function.is_kernel) continue;
    reader.seeds.push_back(
        ir::serialize(ir::prepare_kernel(module, function.name, {.is_native = always_native})));
  }
  return reader;
}

Reader gpu_code_reader(const Site& site) {
  Reader reader{.read = [](const std::string& bytes) {
    const std::string packed = ir::pack(ir::unpack(bytes));
    require("code survives packing", [&] { return ir::pack(ir::unpack(packed)) == packed; });
  }};
  const ir::Module module = module_of(site);
  const ir::Manifest manifest(module);
  for (const auto* kernel : std::span(manifest.get().kernels, manifest.get().kernel_count)) {
    const ir::GpuKernel low = ir::lower_for_gpu(module, *kernel, {}, {.is_native = always_native});
    reader.seeds.push_back(ir::pack({low.interface, "code"}));
  }
  return reader;
}

Reader bundle_reader(const Site& site) {
  const std::string sound = compile_file(site.runtime, site.program).bytes;
  launch_kernels(site.device.build(sound));
  return {{sound, compile_file(site.runtime, site.program, {.is_ir_only = true}).bytes},
          [&](const std::string& input) {
            const std::string bytes = test::reseal(input, GANTRY_BUNDLE_SIGNATURE);
            const Bundle bundle = Bundle::from_bytes(bytes);
            bundle.has_code(90, GANTRY_AT_MOST);
            bundle.fit_on(site.device);
            use_forgery([&] { launch_kernels(site.device.build(bytes)); });
          }};
}

Reader job_bundle_reader(const Site& site) {
  Reader reader{.read = [&](const std::string& input) {
    if (!input.starts_with(GANTRY_BUNDLE_SIGNATURE)) return;
    use_forgery([&] { site.prepare_job(test::reseal(input, GANTRY_BUNDLE_SIGNATURE)); });
  }};
  for (const std::string& job : Site::jobs()) {
    const std::string path = site.folder.write("job.yaml", job);
    site.prepare_job(reader.seeds.emplace_back(compile_job(site.runtime, path).bytes));
  }
  return reader;
}

// The input is what follows the key in a program's entry.
Reader cache_reader(const Site& site) {
  const Device device = Transcript::start(site.runtime_caching_in("own"), "host").at(0).device();
  device.build_file(site.program);
  const std::string path = only_entry_in(site.folder.path("own"));
  const std::string sound = site.folder.read(path);
  const std::size_t start = test::sealed_data_start(test::kCacheSignature) + test::kDigestDigits;
  return {{sound.substr(start)},
          [&site, device, path, head = sound.substr(0, start)](const std::string& data) {
            site.folder.write(path, test::reseal(head + data, test::kCacheSignature));
            require("a bad entry is a miss", [&] { return bool{device.build_file(site.program)}; });
          }};
}

}  // namespace gantry::fuzz
