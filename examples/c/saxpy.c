// The C API from end to end: a log, a device, a kernel, buffers and a launch.
//
//   cc saxpy.c $(pkg-config --cflags --libs gantry) -o saxpy
#include <gantry/gantry.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char kSource[] =
    "kernel void saxpy(global float* y, const global float* x, float a) {\n"
    "  int i = get_global_id(0);\n"
    "  y[i] += a * x[i];\n"
    "}\n";

static void check(gantry_error* error) {
  if (error == NULL) return;
  fprintf(stderr, "saxpy: %s\n", gantry_error_message(error));
  gantry_error_destroy(error);
  exit(EXIT_FAILURE);
}

static void print_message(void* file, gantry_log_level level, const char* message) {
  fprintf(file, "%s: %s\n", level == GANTRY_LOG_ERROR ? "error" : "warning", message);
}

static gantry_device* open_device(void) {
  const gantry_logger logger = {sizeof logger, GANTRY_LOG_WARNING, print_message, stderr};
  gantry_config* config = NULL;
  gantry_runtime* runtime = NULL;
  gantry_device* device = NULL;
  check(gantry_config_create(&config));
  check(gantry_config_set_log(config, &logger, (gantry_release){0}));
  check(gantry_runtime_create(config, &runtime));
  check(gantry_runtime_device(runtime, NULL, &device));
  // Objects keep what they need, so they may be released in any order.
  gantry_runtime_release(runtime);
  gantry_config_destroy(config);
  return device;
}

static gantry_kernel* build_kernel(gantry_device* device) {
  const gantry_program_source source = {
      .struct_size = sizeof source, .name = "saxpy.cl", .data = kSource, .size = strlen(kSource)};
  gantry_program* program = NULL;
  gantry_kernel* kernel = NULL;
  check(gantry_device_build(device, &source, &program));
  check(gantry_program_kernel(program, "saxpy", &kernel));
  gantry_program_release(program);
  return kernel;
}

static gantry_buffer* upload(gantry_device* device, gantry_host_array floats) {
  gantry_buffer* buffer = NULL;
  check(gantry_device_allocate(device, GANTRY_MEMORY_DEVICE, floats.dtype,
                               floats.bytes / sizeof(float), &buffer));
  check(gantry_buffer_write(buffer, floats));
  return buffer;
}

int main(void) {
  float x[] = {1, 2, 3, 4};
  float y[] = {10, 20, 30, 40};
  const gantry_host_array host_y = {y, sizeof y, GANTRY_DTYPE_FLOAT32};

  gantry_device* device = open_device();
  gantry_kernel* saxpy = build_kernel(device);
  gantry_buffer* device_x = upload(device, (gantry_host_array){x, sizeof x, GANTRY_DTYPE_FLOAT32});
  gantry_buffer* device_y = upload(device, host_y);

  const gantry_range range = {.dimensions = 1, .global = {4}};
  const gantry_argument arguments[] = {{.kind = GANTRY_ARGUMENT_BUFFER, .buffer = device_y},
                                       {.kind = GANTRY_ARGUMENT_BUFFER, .buffer = device_x},
                                       {.kind = GANTRY_ARGUMENT_REAL, .real = 2}};
  gantry_stream* stream = gantry_device_default_stream(device);
  check(gantry_stream_launch(stream, saxpy, &range, 0, arguments, 3));
  check(gantry_stream_download(stream, device_y, host_y));
  check(gantry_stream_wait(stream));
  printf("%g %g %g %g on %s\n", y[0], y[1], y[2], y[3], gantry_device_backend(device));

  gantry_buffer_release(device_x);
  gantry_buffer_release(device_y);
  gantry_kernel_release(saxpy);
  gantry_device_release(device);
  return EXIT_SUCCESS;
}
