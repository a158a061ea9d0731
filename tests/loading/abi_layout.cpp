// Pins the layout of plugin ABI 1 and of the C API. If this stops compiling, plugins or programs
// that are already built would break: put the new field at the end of a struct that grows, or raise
// GANTRY_ABI_MAJOR and the soname. tests/package/abi_test.py sees that nothing is left out.
#include <algorithm>
#include <cstddef>
#include <functional>
#include <initializer_list>

#include "gantry/gantry.h"
#include "gantry/plugin.h"
#if __has_include(<vulkan/vulkan.h>)
#include "gantry/interop/vulkan.h"
#endif

static_assert(GANTRY_ABI_MAJOR == 1);

#define AT(field, offset) (offsetof(Pinned, field) == (offset))
#define PIN(type, ...)                                                                         \
  static_assert(                                                                               \
      [] {                                                                                     \
        using Pinned = type;                                                                   \
        return std::ranges::all_of(std::initializer_list<bool>{__VA_ARGS__}, std::identity{}); \
      }(),                                                                                     \
      #type)
#define FIXED(type, size, ...) PIN(type, sizeof(Pinned) == (size), __VA_ARGS__)
#define GROWS(type, size, ...) PIN(type, sizeof(Pinned) >= (size), __VA_ARGS__)
#define VALUES(type, ...) FIXED(type, 4, __VA_ARGS__)

FIXED(gantry_range, 64, AT(dimensions, 0), AT(local, 4), AT(global, 16), AT(offset, 40));
GROWS(gantry_build_options, 48, AT(define_count, 4), AT(defines, 8), AT(include_dir_count, 16),
      AT(include_dirs, 24), AT(flag_count, 32), AT(flags, 40));
GROWS(gantry_option, 64, AT(type, 4), AT(name, 8), AT(alias, 16), AT(default_text, 24),
      AT(help, 32), AT(minimum, 40), AT(maximum, 48), AT(choices, 56));
GROWS(gantry_device_info, 152, AT(id, 4), AT(uuid, 8), AT(name, 24), AT(vendor, 32),
      AT(driver_version, 40), AT(toolkit_version, 48), AT(unusable_reason, 56), AT(kind, 64),
      AT(platform, 68), AT(is_software, 72), AT(rank, 76), AT(compute_major, 80),
      AT(compute_minor, 84), AT(compute_units, 88), AT(preferred_group_size, 92),
      AT(max_group_size, 96), AT(max_group_extent, 100), AT(features, 112), AT(local_memory, 120),
      AT(total_memory, 128), AT(free_memory, 136), AT(max_allocation, 144));
FIXED(gantry_location, 16, AT(file, 0), AT(line, 8), AT(column, 12));
FIXED(gantry_field, 12, AT(offset, 0), AT(count, 4), AT(dtype, 8));
FIXED(gantry_affine_term, 16, AT(coefficient, 0), AT(axis, 8), AT(parameter, 12));
GROWS(gantry_access_bound, 48, AT(size, 4), AT(terms, 8), AT(term_count, 16), AT(id_limits, 20),
      AT(location, 32));
GROWS(gantry_parameter, 88, AT(kind, 4), AT(name, 8), AT(type_name, 16), AT(dtype, 24),
      AT(vector_width, 28), AT(size, 32), AT(alignment, 36), AT(access, 40), AT(field_count, 44),
      AT(fields, 48), AT(bound_count, 56), AT(bounds, 64), AT(hidden, 72), AT(hidden_index, 76),
      AT(is_optional, 80), AT(opaque, 84));
FIXED(gantry_requirement, 24, AT(feature, 0), AT(location, 8));
GROWS(gantry_report_site, 40, AT(value_count, 4), AT(message, 8), AT(location, 16), AT(kind, 32));
GROWS(gantry_kernel_info, 112, AT(name, 8), AT(location, 16), AT(parameter_count, 32),
      AT(parameters, 40), AT(requirement_count, 48), AT(requirements, 56),
      AT(report_site_count, 64), AT(report_sites, 72), AT(required_local_size, 80),
      AT(local_memory, 96), AT(uses_groups, 104));
GROWS(gantry_manifest, 16, AT(kernel_count, 4), AT(kernels, 8));
FIXED(gantry_native_handle, 16, AT(name, 0), AT(value, 8));
FIXED(gantry_native_handles, 16, AT(handles, 0), AT(count, 8));
FIXED(gantry_work_group, 80, AT(range, 0), AT(id, 8), AT(begin, 32), AT(end, 56));
FIXED(gantry_host_function, 16, AT(call, 0), AT(user_data, 8));
FIXED(gantry_release, 16, AT(call, 0), AT(user_data, 8));
FIXED(gantry_region, 24, AT(allocation, 0), AT(offset, 8), AT(size, 16));
FIXED(gantry_launch_argument, 32, AT(region, 0), AT(value, 24));
GROWS(gantry_launch_command, 88, AT(argument_count, 4), AT(arguments, 8), AT(kernel, 16),
      AT(range, 24));
GROWS(gantry_copy_command, 56, AT(destination, 8), AT(source, 32));
GROWS(gantry_transfer_command, 40, AT(region, 8), AT(host, 32));
GROWS(gantry_fill_command, 48, AT(pattern_size, 4), AT(pattern, 8), AT(region, 24));
FIXED(gantry_command, 16, AT(kind, 0), AT(launch, 8), AT(copy, 8), AT(transfer, 8), AT(fill, 8));
GROWS(gantry_source, 56, AT(name, 8), AT(text, 16), AT(options, 32), AT(features, 40),
      AT(device_name, 48));
GROWS(gantry_program_sink, 32, AT(context, 8), AT(program, 16), AT(warning, 24));
GROWS(gantry_frontend_factory, 48, AT(language, 8), AT(file_extensions, 16), AT(format, 24),
      AT(self, 32), AT(translate, 40));
GROWS(gantry_pass_factory, 40, AT(order, 4), AT(name, 8), AT(format, 16), AT(self, 24),
      AT(run, 32));
GROWS(gantry_facts, 32, AT(known, 4), AT(local_size, 8), AT(local_argument_sizes, 24));
GROWS(gantry_compile_request, 48, AT(ir, 8), AT(kernel, 24), AT(target, 32), AT(facts, 40));
GROWS(gantry_compiler_factory, 48, AT(backend, 8), AT(format, 16), AT(self, 24),
      AT(useful_facts, 32), AT(compile, 40));
GROWS(gantry_device_info, 168, AT(no_compiler_reason, 152), AT(vector_bytes, 160));
GROWS(gantry_program_sink, 40, AT(dependency, 32));
GROWS(gantry_frontend_factory, 64, AT(print, 48), AT(is_cacheable, 56));
GROWS(gantry_compiler_factory, 64, AT(ahead_of_time, 48), AT(is_cacheable, 56));
GROWS(gantry_device_table, 112, AT(save, 80), AT(prepare, 88), AT(replay, 96), AT(discard, 104));
GROWS(gantry_device_table, 120, AT(address, 112));
GROWS(gantry_replay, 32, AT(command_count, 4), AT(commands, 8), AT(changed_count, 16),
      AT(changed, 24));
GROWS(gantry_code_target, 40, AT(form, 4), AT(text, 8), AT(features, 16), AT(capability, 24),
      AT(max_group_size, 28), AT(local_memory, 32));
FIXED(gantry_code_target_sink, 16, AT(context, 0), AT(add, 8));
GROWS(gantry_emit_request, 48, AT(kind, 8), AT(ir, 16), AT(manifest, 32), AT(target, 40));
GROWS(gantry_ahead_of_time_table, 64, AT(architectures, 8), AT(tokens, 16), AT(kinds, 24),
      AT(host, 32), AT(resolve, 40), AT(fit, 48), AT(emit, 56));
GROWS(gantry_config_factory, 48, AT(backend, 8), AT(help, 16), AT(aliases, 24),
      AT(option_count, 32), AT(options, 40));
FIXED(gantry_option_value, 24, AT(name, 0), AT(text, 8), AT(number, 16));
FIXED(gantry_option_values, 16, AT(values, 0), AT(count, 8));
GROWS(gantry_queue_table, 64, AT(submit, 8), AT(finish, 16), AT(mark, 24), AT(check_mark, 32),
      AT(seconds_between, 40), AT(destroy_mark, 48), AT(destroy, 56));
FIXED(gantry_allocation, 16, AT(handle, 0), AT(host_address, 8));
GROWS(gantry_loaded_kernel, 16, AT(max_group_size, 4), AT(handle, 8));
GROWS(gantry_device_table, 80, AT(queue, 8), AT(target, 16), AT(allocate, 24), AT(deallocate, 32),
      AT(create_queue, 40), AT(load, 48), AT(unload, 56), AT(close, 64), AT(traits, 72));
FIXED(gantry_device_sink, 16, AT(context, 0), AT(add, 8));
GROWS(gantry_device_factory, 56, AT(priority, 4), AT(backend, 8), AT(self, 16), AT(device, 24),
      AT(list, 32), AT(open, 40), AT(extension, 48));
FIXED(gantry_handle_source, 16, AT(names, 0), AT(get, 8));
FIXED(gantry_wrapped, 24, AT(allocation, 0), AT(address, 16));
GROWS(gantry_interop_table, 88, AT(device, 8), AT(queue, 24), AT(allocation, 40),
      AT(adopt_device, 56), AT(adopt_queue, 64), AT(wrap, 72), AT(unwrap, 80));
FIXED(gantry_native_language, 16, AT(name, 0), AT(file_extension, 8));
GROWS(gantry_native_table, 40, AT(language_count, 4), AT(languages, 8), AT(build, 16), AT(load, 24),
      AT(load_function, 32));
FIXED(gantry_operand, 16, AT(dtype, 0), AT(rank, 4), AT(shape, 8));
GROWS(gantry_operation_request, 48, AT(operand_count, 4), AT(operands, 8), AT(options, 16),
      AT(device, 32), AT(is_last_resort, 40));
FIXED(gantry_plan_argument, 24, AT(buffer, 0), AT(size, 8), AT(value, 16));
GROWS(gantry_plan_launch, 128, AT(language, 8), AT(source, 16), AT(options, 32), AT(kernel, 40),
      AT(range, 48), AT(argument_count, 112), AT(arguments, 120));
GROWS(gantry_opaque_call, 32, AT(state, 8), AT(enqueue, 16), AT(destroy, 24));
GROWS(gantry_answer_sink, 48, AT(context, 8), AT(temporary, 16), AT(launch, 24), AT(call, 32),
      AT(prefer_if_fused, 40));
GROWS(gantry_operation_factory, 96, AT(priority, 4), AT(name, 8), AT(backend, 16), AT(help, 24),
      AT(operand_names, 32), AT(option_count, 40), AT(options, 48), AT(self, 56), AT(answer, 64),
      AT(version, 72), AT(output_count, 80), AT(works_in_place, 84), AT(probe, 88));
GROWS(gantry_graph_memory, 48, AT(lifetime, 4), AT(name, 8), AT(size, 16), AT(pattern_size, 24),
      AT(pattern, 28));
FIXED(gantry_step_argument, 40, AT(memory, 0), AT(access, 4), AT(offset, 8), AT(size, 16),
      AT(value, 24), AT(varies, 32), AT(is_overwritten, 33));
GROWS(gantry_graph_step, 120, AT(name, 8), AT(ir, 16), AT(kernel, 32), AT(range, 40),
      AT(is_fill, 104), AT(argument_count, 108), AT(arguments, 112));
GROWS(gantry_fusion_request, 40, AT(device_kind, 4), AT(memory_count, 8), AT(memories, 16),
      AT(step_count, 24), AT(steps, 32));
FIXED(gantry_argument_origin, 8, AT(step, 0), AT(argument, 4));
GROWS(gantry_fused_launch, 128, AT(ir, 8), AT(manifest, 24), AT(range, 32), AT(argument_count, 96),
      AT(arguments, 104), AT(step_count, 112), AT(steps, 120));
GROWS(gantry_fusion_sink, 56, AT(context, 8), AT(keep, 16), AT(launch, 24), AT(rely_on, 32),
      AT(shorten_lifetime, 40), AT(explain, 48));
GROWS(gantry_fusion_factory, 32, AT(format, 8), AT(self, 16), AT(fuse, 24));
FIXED(gantry_sink, 16, AT(context, 0), AT(write, 8));
FIXED(gantry_bytes, 16, AT(data, 0), AT(size, 8));
GROWS(gantry_registrar, 72, AT(context, 8), AT(add_config, 16), AT(add_device, 24),
      AT(add_frontend, 32), AT(add_pass, 40), AT(add_compiler, 48), AT(add_operation, 56),
      AT(add_fusion, 64));
GROWS(gantry_plugin, 32, AT(abi_major, 0), AT(struct_size, 4), AT(name, 8), AT(version, 16),
      AT(register_factories, 24));

FIXED(gantry_host_array, 24, AT(data, 0), AT(bytes, 8), AT(dtype, 16));
FIXED(gantry_image_layout, 28, AT(size, 0), AT(order, 12), AT(channel_type, 16),
      AT(channel_size, 20), AT(pixel_size, 24));
GROWS(gantry_program_source, 48, AT(name, 8), AT(data, 16), AT(size, 24), AT(language, 32),
      AT(options, 40));
GROWS(gantry_bundle_image, 32, AT(backend, 8), AT(target, 16), AT(size, 24));
GROWS(gantry_bundle_info, 40, AT(image_count, 4), AT(images, 8), AT(targets, 16), AT(features, 24),
      AT(manifest, 32));
GROWS(gantry_compile_options, 56, AT(target_count, 4), AT(targets, 8), AT(emit, 16), AT(kernel, 24),
      AT(is_ir_only, 32), AT(warnings, 40), AT(included_files, 48));
GROWS(gantry_logger, 24, AT(level, 4), AT(write, 8), AT(context, 16));
FIXED(gantry_memory_statistics, 48, AT(held_bytes, 0), AT(held_buffers, 8), AT(used_bytes, 16),
      AT(used_buffers, 24), AT(requests, 32), AT(reuses, 40));
FIXED(gantry_image, 40, AT(buffer, 0), AT(size, 8), AT(order, 32), AT(normalized, 36));
FIXED(gantry_sampler, 12, AT(normalized_coords, 0), AT(address, 4), AT(filter, 8));
FIXED(gantry_argument, 24, AT(kind, 0), AT(dtype, 4), AT(size, 8), AT(buffer, 16), AT(integer, 16),
      AT(unsigned_integer, 16), AT(real, 16), AT(items, 16), AT(data, 16), AT(image, 16),
      AT(sampler, 16));
FIXED(gantry_array, 24, AT(buffer, 0), AT(shape, 8), AT(rank, 16));
FIXED(gantry_operation_setting, 16, AT(name, 0), AT(text, 8));
GROWS(gantry_graph_summary, 32, AT(command_count, 8), AT(temporary_bytes, 16), AT(explanation, 24));
GROWS(gantry_plugin_report, 48, AT(status, 4), AT(path, 8), AT(name, 16), AT(version, 24),
      AT(reason, 32), AT(hides, 40));
GROWS(gantry_backend_report, 56, AT(priority, 4), AT(name, 8), AT(plugin, 16), AT(help, 24),
      AT(aliases, 32), AT(options, 40), AT(is_requested, 48));
GROWS(gantry_operation_report, 72, AT(priority, 4), AT(name, 8), AT(plugin, 16), AT(help, 24),
      AT(backend, 32), AT(operands, 40), AT(options, 48), AT(version, 56), AT(output_count, 64));
GROWS(gantry_version_info, 32, AT(status, 4), AT(name, 8), AT(plugin, 16), AT(reason, 24));
GROWS(gantry_operation_info, 48, AT(output_count, 4), AT(name, 8), AT(help, 16), AT(operands, 24),
      AT(options, 32), AT(versions, 40));
GROWS(gantry_verdict, 32, AT(is_chosen, 4), AT(backend, 8), AT(device, 16), AT(reason, 24));
FIXED(gantry_native_buffer, 16, AT(value, 0), AT(offset, 8));
GROWS(gantry_target_info, 56, AT(bits, 4), AT(text, 8), AT(architecture, 16), AT(os, 24),
      AT(processor, 32), AT(features, 40), AT(backends, 48));
FIXED(gantry_attachment, 24, AT(name, 0), AT(data, 8));
GROWS(gantry_log_table, 16, AT(attach, 8));

VALUES(gantry_status, GANTRY_OK == 0, GANTRY_ERROR_INVALID_ARGUMENT == 1, GANTRY_ERROR_CONFIG == 2,
       GANTRY_ERROR_NOT_FOUND == 3, GANTRY_ERROR_UNAVAILABLE == 4, GANTRY_ERROR_UNSUPPORTED == 5,
       GANTRY_ERROR_COMPILE == 6, GANTRY_ERROR_OUT_OF_MEMORY == 7, GANTRY_ERROR_IO == 8,
       GANTRY_ERROR_DEVICE == 9, GANTRY_ERROR_INTERNAL == 10);
VALUES(gantry_dtype, GANTRY_DTYPE_NONE == 0, GANTRY_DTYPE_INT8 == 1, GANTRY_DTYPE_UINT8 == 2,
       GANTRY_DTYPE_INT16 == 3, GANTRY_DTYPE_UINT16 == 4, GANTRY_DTYPE_INT32 == 5,
       GANTRY_DTYPE_UINT32 == 6, GANTRY_DTYPE_INT64 == 7, GANTRY_DTYPE_UINT64 == 8,
       GANTRY_DTYPE_FLOAT16 == 9, GANTRY_DTYPE_FLOAT32 == 10, GANTRY_DTYPE_FLOAT64 == 11,
       GANTRY_DTYPE_COMPLEX64 == 12, GANTRY_DTYPE_COMPLEX128 == 13, GANTRY_DTYPE_BOOL == 14);
VALUES(gantry_feature, GANTRY_FEATURE_FP64 == 1, GANTRY_FEATURE_FP16 == 2,
       GANTRY_FEATURE_ATOMICS == 4, GANTRY_FEATURE_INT64_ATOMICS == 8,
       GANTRY_FEATURE_HOST_MAPPING == 16);
VALUES(gantry_memory_kind, GANTRY_MEMORY_DEVICE == 0, GANTRY_MEMORY_PINNED == 1,
       GANTRY_MEMORY_HOST == 2);
VALUES(gantry_code_form, GANTRY_CODE_BINARY == 1, GANTRY_CODE_INTERMEDIATE == 2);
VALUES(gantry_parameter_kind, GANTRY_PARAMETER_VALUE == 0, GANTRY_PARAMETER_GLOBAL == 1,
       GANTRY_PARAMETER_CONSTANT == 2, GANTRY_PARAMETER_LOCAL == 3, GANTRY_PARAMETER_UNKNOWN == 4);
VALUES(gantry_opaque, GANTRY_OPAQUE_NONE == 0, GANTRY_OPAQUE_SAMPLER == 1,
       GANTRY_OPAQUE_IMAGE_1D == 2, GANTRY_OPAQUE_IMAGE_2D == 3, GANTRY_OPAQUE_IMAGE_3D == 4,
       GANTRY_OPAQUE_IMAGE_1D_ARRAY == 5, GANTRY_OPAQUE_IMAGE_2D_ARRAY == 6);
VALUES(gantry_parameter_role, GANTRY_ROLE_SCALAR == 0, GANTRY_ROLE_INPUT_BUFFER == 1,
       GANTRY_ROLE_OUTPUT_BUFFER == 2, GANTRY_ROLE_LOCAL_MEMORY == 3, GANTRY_ROLE_UNKNOWN == 4);
VALUES(gantry_hidden, GANTRY_HIDDEN_NONE == 0, GANTRY_HIDDEN_BUFFER_SIZE == 1,
       GANTRY_HIDDEN_GLOBAL_OFFSET == 2, GANTRY_HIDDEN_REPORT == 3,
       GANTRY_HIDDEN_IMAGE_LAYOUT == 4);
VALUES(gantry_access, GANTRY_ACCESS_READ == 1, GANTRY_ACCESS_WRITE == 2);
VALUES(gantry_report_kind, GANTRY_REPORT_FAILURE == 0, GANTRY_REPORT_PRINT == 1);
VALUES(gantry_comparison, GANTRY_EXACTLY == 0, GANTRY_AT_MOST == 1, GANTRY_AT_LEAST == 2);
VALUES(gantry_bundle_fit, GANTRY_BUNDLE_DOES_NOT_RUN == 0, GANTRY_BUNDLE_RUNS_FROM_IR == 1,
       GANTRY_BUNDLE_RUNS_AS_BUILT == 2);
VALUES(gantry_log_level, GANTRY_LOG_DEBUG == 0, GANTRY_LOG_INFO == 1, GANTRY_LOG_WARNING == 2,
       GANTRY_LOG_ERROR == 3);
VALUES(gantry_option_type, GANTRY_OPTION_BOOL == 0, GANTRY_OPTION_INTEGER == 1,
       GANTRY_OPTION_STRING == 2, GANTRY_OPTION_CHOICE == 3, GANTRY_OPTION_INDEX == 4,
       GANTRY_OPTION_DEVICE == 5, GANTRY_OPTION_REAL == 6);
VALUES(gantry_device_kind, GANTRY_DEVICE_CPU == 0, GANTRY_DEVICE_GPU == 1,
       GANTRY_DEVICE_ACCELERATOR == 2);
VALUES(gantry_platform, GANTRY_PLATFORM_OTHER == 0, GANTRY_PLATFORM_AMD == 1,
       GANTRY_PLATFORM_APPLE == 2, GANTRY_PLATFORM_INTEL == 3, GANTRY_PLATFORM_NVIDIA == 4,
       GANTRY_PLATFORM_BEIGNET == 5, GANTRY_PLATFORM_POCL == 6);
VALUES(gantry_channel_order, GANTRY_ORDER_R == 4272, GANTRY_ORDER_A == 4273,
       GANTRY_ORDER_RG == 4274, GANTRY_ORDER_RA == 4275, GANTRY_ORDER_RGB == 4276,
       GANTRY_ORDER_RGBA == 4277, GANTRY_ORDER_BGRA == 4278, GANTRY_ORDER_ARGB == 4279,
       GANTRY_ORDER_INTENSITY == 4280, GANTRY_ORDER_LUMINANCE == 4281);
VALUES(gantry_address_mode, GANTRY_ADDRESS_NONE == 0, GANTRY_ADDRESS_CLAMP_TO_EDGE == 1,
       GANTRY_ADDRESS_CLAMP == 2, GANTRY_ADDRESS_REPEAT == 3, GANTRY_ADDRESS_MIRRORED_REPEAT == 4);
VALUES(gantry_filter_mode, GANTRY_FILTER_NEAREST == 0, GANTRY_FILTER_LINEAR == 1);
VALUES(gantry_argument_kind, GANTRY_ARGUMENT_BUFFER == 0, GANTRY_ARGUMENT_INTEGER == 1,
       GANTRY_ARGUMENT_UNSIGNED == 2, GANTRY_ARGUMENT_REAL == 3, GANTRY_ARGUMENT_LIST == 4,
       GANTRY_ARGUMENT_ARRAY == 5, GANTRY_ARGUMENT_BYTES == 6, GANTRY_ARGUMENT_LOCAL == 7,
       GANTRY_ARGUMENT_IMAGE == 8, GANTRY_ARGUMENT_SAMPLER == 9);
VALUES(gantry_launch_flag, GANTRY_LAUNCH_ROUND_UP == 1, GANTRY_LAUNCH_DRY_RUN == 2);
VALUES(gantry_graph_flag, GANTRY_GRAPH_NO_FUSION == 1);
VALUES(gantry_plugin_status, GANTRY_PLUGIN_LOADED == 0, GANTRY_PLUGIN_HIDDEN == 1,
       GANTRY_PLUGIN_FAILED == 2);
VALUES(gantry_version_status, GANTRY_VERSION_SERVES == 0, GANTRY_VERSION_STANDS_BY == 1,
       GANTRY_VERSION_UNAVAILABLE == 2);
VALUES(gantry_file_state, GANTRY_FILE_ABSENT == 0, GANTRY_FILE_FOLDER == 1,
       GANTRY_FILE_PRESENT == 2, GANTRY_FILE_READ == 3, GANTRY_FILE_VOLATILE == 4);
VALUES(gantry_fact, GANTRY_FACT_LOCAL_SIZE == 1, GANTRY_FACT_LOCAL_ARGUMENT_SIZES == 2,
       GANTRY_FACT_NO_ALIASING == 4, GANTRY_FACT_ALIGNED_BUFFERS == 8, GANTRY_FACT_SMALL_IDS == 16,
       GANTRY_FACT_SMALL_BUFFERS == 32, GANTRY_FACT_ZERO_OFFSET == 64,
       GANTRY_FACT_WHOLE_GROUPS == 128, GANTRY_FACT_LARGE_RANGE == 256, GANTRY_FACT_LONG_Y == 512,
       GANTRY_FACT_LONG_Z == 1024, GANTRY_FACT_SHORT_X == 2048);
VALUES(gantry_command_kind, GANTRY_COMMAND_LAUNCH == 0, GANTRY_COMMAND_COPY == 1,
       GANTRY_COMMAND_UPLOAD == 2, GANTRY_COMMAND_DOWNLOAD == 3, GANTRY_COMMAND_FILL == 4);
VALUES(gantry_trait, GANTRY_TRAIT_ASYNC_TRANSFERS == 1, GANTRY_TRAIT_SURVIVES_FORK == 2);
VALUES(gantry_lifetime, GANTRY_LIFETIME_OUTSIDE == 0, GANTRY_LIFETIME_GRAPH == 1,
       GANTRY_LIFETIME_REPLAY == 2);

// The only struct of the interop headers that crosses to a plugin.
#ifdef GANTRY_INTEROP_VULKAN_H
FIXED(gantry_vulkan_queue_lock, 24, AT(lock, 0), AT(unlock, 8), AT(user_data, 16));
#endif
