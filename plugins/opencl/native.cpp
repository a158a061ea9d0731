#include "native.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <span>

#include "gantry/names.hpp"
#include "gantry/support/native_manifest.hpp"
#include "gantry/support/text.hpp"

namespace gantry::opencl {
namespace {

// Drivers split their options at spaces, each in its own way, so defines go before the source.
std::string preamble_of(const gantry_source& source) {
  std::string text;
  const gantry_build_options& options = *source.options;
  for (const std::string_view define : std::span(options.defines, options.define_count)) {
    if (define.find_first_of("\r\n") != std::string_view::npos || define.ends_with('\\')) {
      throw Error(GANTRY_ERROR_INVALID_ARGUMENT,
                  fmt::format("the define {:?} is not one whole line", define));
    }
    const std::size_t equals = define.find('=');
    text += fmt::format("#define {} {}\n", define.substr(0, equals),
                        equals == std::string_view::npos ? "1" : define.substr(equals + 1));
  }
  return text + fmt::format("#line 1 {:?}\n", std::string_view(source.name));
}

bool is_made_up_source(std::string_view file) {
  return file.starts_with('<') && file != "<built-in>" && file != "<command line>" &&
         file != "<scratch space>";
}

// Some drivers, such as NVIDIA's, ignore `#line`. They count the preamble, and make up a name for
// the source, as in "<kernel>:4:19". Gives `log` with the user's own name and lines in those
// places.
std::string with_true_places(std::string_view log, const gantry_source& source) {
  const std::size_t preamble_lines = source.options->define_count + 1;
  std::string text;
  for (std::size_t end = 0; (end = log.find(">:")) != std::string_view::npos;) {
    const std::size_t start = std::min(log.find_last_of("<\n", end), end);
    const std::string_view file = log.substr(start, end + 1 - start);
    const std::string_view digits = log.substr(end + 2, log.find(':', end + 2) - (end + 2));
    const std::uint64_t line = support::parse_unsigned(digits).value_or(0);
    if (is_made_up_source(file) && file != source.name && line > preamble_lines) {
      text += fmt::format("{}{}:{}", log.substr(0, start), source.name, line - preamble_lines);
      log.remove_prefix(end + 2 + digits.size());
    } else {
      text += log.substr(0, end + 2);
      log.remove_prefix(end + 2);
    }
  }
  return text.append(log);
}

std::string include_option(std::string_view folder) {
  if (folder.find_first_of("\"\\\r\n") != std::string_view::npos) {
    throw Error(GANTRY_ERROR_INVALID_ARGUMENT,
                fmt::format("an OpenCL driver cannot be given the folder {:?}", folder));
  }
  const char* const quote = folder.find_first_of(" \t'") != std::string_view::npos ? "\"" : "";
  return fmt::format(" -I {0}{1}{0}", quote, folder);
}

std::string options_of(const gantry_source& source) {
  const gantry_build_options& options = *source.options;
  std::string text = "-cl-kernel-arg-info";
  const std::string_view name = source.name;
  if (const std::size_t slash = name.rfind('/'); slash != std::string_view::npos) {
    text += include_option(name.substr(0, slash + 1));
  }
  for (const char* folder : std::span(options.include_dirs, options.include_dir_count)) {
    text += include_option(folder);
  }
  for (const char* flag : std::span(options.flags, options.flag_count)) {
    text += fmt::format(" {}", flag);
  }
  return text;
}

Program compile_native(const Context& context, const gantry_source& source) try {
  // A compiler skips this only at the very start.
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  std::string_view text = sdk::view_of(source.text);
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  return Program::from_source(context, preamble_of(source).append(text), options_of(source),
                              source.name);
} catch (const Error& error) {
  throw Error(error.status(), with_true_places(error.what(), source));
}

// Fills in a scalar or vector type from its name, such as "float4". Others stay unknown.
bool describe_number(std::string_view type, gantry_parameter& parameter) {
  static constexpr std::array<Named<gantry_dtype>, 11> kScalars{{{GANTRY_DTYPE_INT8, "char"},
                                                                 {GANTRY_DTYPE_UINT8, "uchar"},
                                                                 {GANTRY_DTYPE_INT16, "short"},
                                                                 {GANTRY_DTYPE_UINT16, "ushort"},
                                                                 {GANTRY_DTYPE_INT32, "int"},
                                                                 {GANTRY_DTYPE_UINT32, "uint"},
                                                                 {GANTRY_DTYPE_INT64, "long"},
                                                                 {GANTRY_DTYPE_UINT64, "ulong"},
                                                                 {GANTRY_DTYPE_FLOAT16, "half"},
                                                                 {GANTRY_DTYPE_FLOAT32, "float"},
                                                                 {GANTRY_DTYPE_FLOAT64, "double"}}};
  if (type.ends_with('*')) type.remove_suffix(1);
  const std::string_view scalar = type.substr(0, type.find_first_of("123468"));
  const std::optional<gantry_dtype> dtype = value_named(kScalars, scalar);
  const std::optional<std::uint64_t> width =
      scalar == type ? 1 : support::parse_unsigned(type.substr(scalar.size()));
  if (!dtype || !width || *width > 16) return false;
  parameter.dtype = *dtype;
  parameter.vector_width = *width;
  parameter.size = parameter.alignment = size_of(*dtype) * std::bit_ceil(*width);
  return true;
}

void reflect_parameter(const Api& api, cl_kernel kernel, cl_uint index,
                       support::NativeManifest& manifest) {
  auto* const get = api.clGetKernelArgInfo;
  const std::string type = query_text(get, kernel, index, CL_KERNEL_ARG_TYPE_NAME);
  gantry_parameter& parameter = manifest.add_parameter(
      GANTRY_PARAMETER_UNKNOWN, query_text(get, kernel, index, CL_KERNEL_ARG_NAME), type);
  const bool is_number = describe_number(type, parameter);
  const auto qualifiers =
      query<cl_kernel_arg_type_qualifier>(get, kernel, index, CL_KERNEL_ARG_TYPE_QUALIFIER);
  if ((qualifiers & CL_KERNEL_ARG_TYPE_CONST) != 0) parameter.access = GANTRY_ACCESS_READ;
  switch (query<cl_uint>(get, kernel, index, CL_KERNEL_ARG_ADDRESS_QUALIFIER)) {
    case CL_KERNEL_ARG_ADDRESS_GLOBAL: parameter.kind = GANTRY_PARAMETER_GLOBAL; break;
    case CL_KERNEL_ARG_ADDRESS_CONSTANT: parameter.kind = GANTRY_PARAMETER_CONSTANT; break;
    case CL_KERNEL_ARG_ADDRESS_LOCAL: parameter.kind = GANTRY_PARAMETER_LOCAL; break;
    default:
      if (is_number) parameter.kind = GANTRY_PARAMETER_VALUE;
  }
}

void reflect_kernel(const Context& context, const Program& program, const std::string& name,
                    support::NativeManifest& manifest) {
  const Api& api = context.api();
  const Owned<cl_kernel> kernel = program.create_kernel(name);
  gantry_kernel_info& info = manifest.add_kernel(name);
  std::ranges::copy(
      query<std::array<std::size_t, 3>>(api.clGetKernelWorkGroupInfo, kernel.get(),
                                        context.device(), CL_KERNEL_COMPILE_WORK_GROUP_SIZE),
      info.required_local_size);
  info.local_memory = query<cl_ulong>(api.clGetKernelWorkGroupInfo, kernel.get(), context.device(),
                                      CL_KERNEL_LOCAL_MEM_SIZE);
  const auto count = query<cl_uint>(api.clGetKernelInfo, kernel.get(), CL_KERNEL_NUM_ARGS);
  for (cl_uint i = 0; i < count; ++i) reflect_parameter(api, kernel.get(), i, manifest);
}

// The driver would read a buffer or a number as one of its own objects.
bool is_drivers_object(std::string_view type) {
  const bool is_image =
      type.starts_with("image1d_") || type.starts_with("image2d_") || type.starts_with("image3d_");
  return (is_image && type.ends_with("_t")) || type == "sampler_t" || type == "queue_t";
}

}  // namespace

void NativePrograms::build(const gantry_source& source, const sdk::ProgramOutput& output) {
  const Program program = compile_native(context_, source);
  if (const std::string log = program.log(); !log.empty()) {
    output.warning(with_true_places(log, source));
  }

  support::NativeManifest manifest(source.name);
  const std::string names =
      query_text(context_.api().clGetProgramInfo, program.handle(), CL_PROGRAM_KERNEL_NAMES);
  for (const std::string_view name : support::split(names, ';')) {
    if (!name.empty()) reflect_kernel(context_, program, std::string(name), manifest);
  }
  output.program(builds_.code_for(program.binary()), manifest.finish());
}

std::unique_ptr<Kernel> NativePrograms::load(std::string_view code,
                                             const gantry_kernel_info& info) {
  for (const gantry_parameter* parameter : std::span(info.parameters, info.parameter_count)) {
    const std::string_view type = parameter->type_name;
    if (is_drivers_object(type)) {
      throw Error(GANTRY_ERROR_UNSUPPORTED,
                  fmt::format("native kernel '{}' takes '{} {}', which Gantry cannot pass",
                              info.name, type, parameter->name));
    }
  }
  const auto load_binary = [&](std::string_view binary) {
    return Program::from_binary(context_, binary, info.name);
  };
  return std::make_unique<Kernel>(context_, builds_.share(code, load_binary), info.name, info,
                                  std::nullopt);
}

}  // namespace gantry::opencl
