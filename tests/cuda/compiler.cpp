#include "compiler.hpp"

#include <algorithm>
#include <span>
#include <vector>

#include "common/install_tree.hpp"
#include "gantry/ir/manifest.hpp"
#include "gantry/ir/serialize.hpp"
#include "gantry/plugin.h"
#include "gantry/sdk/boundary.hpp"
#include "gantry/support/shared_library.hpp"

namespace gantry::test {
namespace {

gantry_sink sink_into(std::string& text) {
  return {&text, [](void* context, const void* data, size_t size) {
            static_cast<std::string*>(context)->append(static_cast<const char*>(data), size);
          }};
}

// Calls a function whose last parameter is the sink for its error.
template <typename Function, typename... Inputs>
void call_plugin(Function* function, Inputs... inputs) {
  std::string reason;
  const gantry_sink error = sink_into(reason);
  if (const gantry_status status = function(inputs..., &error)) throw Error(status, reason);
}

struct Factories {
  explicit Factories(const std::string& plugin) {
    decltype(gantry_plugin_entry)* entry = nullptr;
    support::SharedLibrary(install_tree() / ("lib/gantry/gantry-" + plugin + ".so"), plugin)
        .resolve(entry, "gantry_plugin_entry");
    const auto ignore = [](void* /*self*/, const auto* /*factory*/) {};
    const gantry_registrar registrar{
        .struct_size = sizeof(gantry_registrar),
        .context = this,
        .add_config = ignore,
        .add_device = ignore,
        .add_frontend = [](void* self,
                           auto* made) { static_cast<Factories*>(self)->frontend = made; },
        .add_pass = ignore,
        .add_compiler = [](void* self,
                           auto* made) { static_cast<Factories*>(self)->compiler = made; },
        .add_operation = ignore};
    call_plugin(entry()->register_factories, &registrar);
  }

  const gantry_frontend_factory* frontend = nullptr;
  const gantry_compiler_factory* compiler = nullptr;
};

}  // namespace

ir::Module translate(std::string_view source, const std::string& path) {
  const gantry_build_options options{.struct_size = sizeof options};
  const gantry_source input{sizeof input, path.c_str(),      sdk::bytes_of(source),
                            &options,     ~std::uint64_t{0}, "a GPU"};
  std::string bytes;
  const gantry_program_sink output{sizeof output, &bytes,
                                   [](void* context, gantry_bytes ir, const gantry_manifest*) {
                                     *static_cast<std::string*>(context) = sdk::view_of(ir);
                                   },
                                   [](void*, const char*) {}};
  const gantry_frontend_factory& frontend = *Factories("clang").frontend;
  call_plugin(frontend.translate, frontend.self, &input, &output);
  return ir::deserialize(bytes);
}

ir::CompiledKernel compile_for_cuda(const ir::Module& program, std::string_view kernel,
                                    const std::string& target, std::uint32_t known) {
  const ir::Manifest manifest(program);
  const std::span kernels(manifest.get().kernels, manifest.get().kernel_count);
  const gantry_kernel_info* info =
      *std::ranges::find(kernels, kernel, [](const auto* each) { return each->name; });

  const gantry_compiler_factory& compiler = *Factories("cuda").compiler;
  const std::vector<std::uint64_t> local_sizes(info->parameter_count, 1024);
  gantry_facts facts{sizeof facts,
                     known & compiler.useful_facts(compiler.self, info),
                     {64, 2, 1},
                     local_sizes.data()};
  if (info->required_local_size[0] != 0)
    std::ranges::copy(info->required_local_size, facts.local_size);

  const std::string bytes = ir::serialize(program);
  const gantry_compile_request request{sizeof request, sdk::bytes_of(bytes), info, target.c_str(),
                                       &facts};
  std::string code;
  const gantry_sink output = sink_into(code);
  call_plugin(compiler.compile, compiler.self, &request, &output);
  return ir::unpack(code);
}

}  // namespace gantry::test
