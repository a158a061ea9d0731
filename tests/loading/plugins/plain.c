// A whole backend in plain C, with a language of its own. A program is the coefficients of a
// polynomial as digits, constant first: "102" is 1 + 2x^2. Its one kernel is evaluate(out, in).
#include <stdlib.h>
#include <string.h>

#include "gantry/plugin.h"

enum { kMaxTerms = 10, kAlignment = 128 };

static gantry_status fail(const gantry_sink* error, gantry_status status, const char* reason) {
  error->write(error->context, reason, strlen(reason));
  return status;
}

static gantry_status allocated(const void* memory, const gantry_sink* error) {
  return memory ? GANTRY_OK : fail(error, GANTRY_ERROR_OUT_OF_MEMORY, "out of memory");
}

// The front end and the compiler.

#define BUFFER_PARAMETER(parameter_name, parameter_access)                               \
  &(const gantry_parameter) {                                                            \
    .struct_size = sizeof(gantry_parameter), .kind = GANTRY_PARAMETER_GLOBAL,            \
    .name = (parameter_name), .type_name = "global uint*", .dtype = GANTRY_DTYPE_UINT32, \
    .vector_width = 1, .size = 4, .alignment = 4, .access = (parameter_access)           \
  }

static const gantry_parameter* const kParameters[] = {BUFFER_PARAMETER("out", GANTRY_ACCESS_WRITE),
                                                      BUFFER_PARAMETER("in", GANTRY_ACCESS_READ)};

static gantry_status translate(void* self, const gantry_source* source,
                               const gantry_program_sink* output, const gantry_sink* error) {
  (void)self;
  const char* text = source->text.data;
  uint8_t terms[kMaxTerms] = {0};
  for (size_t i = 0; i < source->text.size; ++i) {
    if (i == kMaxTerms || text[i] < '0' || text[i] > '9') {
      return fail(error, GANTRY_ERROR_COMPILE, "expected up to ten digits");
    }
    terms[i] = (uint8_t)(text[i] - '0');
  }
  const gantry_kernel_info kernel = {.struct_size = sizeof kernel,
                                     .name = "evaluate",
                                     .location = {source->name, 1, 1},
                                     .parameter_count = 2,
                                     .parameters = kParameters};
  const gantry_kernel_info* const kernels[] = {&kernel};
  const gantry_manifest manifest = {sizeof manifest, 1, kernels};
  output->program(output->context, (gantry_bytes){terms, sizeof terms}, &manifest);
  return GANTRY_OK;
}

// The code is the coefficients in the order of Horner's rule.
static gantry_status compile(void* self, const gantry_compile_request* request,
                             const gantry_sink* code, const gantry_sink* error) {
  (void)self, (void)error;
  const uint8_t* terms = request->ir.data;
  for (size_t i = request->ir.size; i-- > 0;) code->write(code->context, &terms[i], 1);
  return GANTRY_OK;
}

// The queue, which does its work at once. A queue and a mark are both just the device.

typedef struct Device {
  uint32_t modulus;
} Device;

static void* address_of(gantry_region region) { return (char*)region.allocation + region.offset; }

static void launch(const Device* device, const gantry_launch_command* command) {
  const uint8_t* code = command->kernel;
  uint32_t* out = address_of(command->arguments[0].region);
  const uint32_t* in = address_of(command->arguments[1].region);
  const uint64_t first = command->range.offset[0];
  for (uint64_t i = first; i < first + command->range.global[0]; ++i) {
    uint64_t sum = 0;
    for (int term = 0; term < kMaxTerms; ++term) sum = (sum * in[i] + code[term]) % device->modulus;
    out[i] = (uint32_t)sum;
  }
}

static void fill(const gantry_fill_command* command) {
  for (uint64_t at = 0; at < command->region.size; at += command->pattern_size) {
    memcpy((char*)address_of(command->region) + at, command->pattern, command->pattern_size);
  }
}

static gantry_status submit(void* queue, const gantry_command* commands, size_t count,
                            const gantry_sink* error) {
  (void)error;
  for (const gantry_command* c = commands; c < commands + count; ++c) {
    switch (c->kind) {
      case GANTRY_COMMAND_LAUNCH: launch(queue, c->launch); break;
      case GANTRY_COMMAND_FILL: fill(c->fill); break;
      case GANTRY_COMMAND_COPY:
        memcpy(address_of(c->copy->destination), address_of(c->copy->source), c->copy->source.size);
        break;
      case GANTRY_COMMAND_UPLOAD:
        memcpy(address_of(c->transfer->region), c->transfer->host, c->transfer->region.size);
        break;
      case GANTRY_COMMAND_DOWNLOAD:
        memcpy(c->transfer->host, address_of(c->transfer->region), c->transfer->region.size);
        break;
    }
  }
  return GANTRY_OK;
}

static gantry_status finish(void* queue, const gantry_sink* error) {
  (void)queue, (void)error;
  return GANTRY_OK;
}

static gantry_status make_mark(void* queue, bool timed, void** mark, const gantry_sink* error) {
  (void)timed, (void)error;
  *mark = queue;
  return GANTRY_OK;
}

static gantry_status check_mark(void* mark, bool wait, bool* reached, const gantry_sink* error) {
  (void)mark, (void)wait, (void)error;
  *reached = true;
  return GANTRY_OK;
}

static gantry_status seconds_between(void* start, void* end, double* seconds,
                                     const gantry_sink* error) {
  (void)start, (void)end, (void)seconds;
  return fail(error, GANTRY_ERROR_UNSUPPORTED, "this device has no clock");
}

static void keep(void* object) { (void)object; }

// The device.

static const char* target(void* device) {
  (void)device;
  return "horner";
}

static gantry_status allocate(void* device, gantry_memory_kind kind, uint64_t size,
                              gantry_allocation* allocation, const gantry_sink* error) {
  (void)device, (void)kind;
  void* memory = aligned_alloc(kAlignment, (size + kAlignment - 1) / kAlignment * kAlignment);
  *allocation = (gantry_allocation){memory, memory};
  return allocated(memory, error);
}

static void release(void* device, void* memory) {
  (void)device;
  free(memory);
}

static gantry_status create_queue(void* device, void** queue, const gantry_sink* error) {
  (void)error;
  *queue = device;
  return GANTRY_OK;
}

static gantry_status load(void* device, gantry_bytes code, const gantry_kernel_info* info,
                          gantry_loaded_kernel* kernel, const gantry_sink* error) {
  (void)device, (void)info;
  kernel->max_group_size = 1;
  kernel->handle = malloc(code.size);
  if (kernel->handle) memcpy(kernel->handle, code.data, code.size);
  return allocated(kernel->handle, error);
}

static gantry_status list(void* self, gantry_option_values options,
                          const gantry_device_sink* devices, const gantry_sink* error) {
  (void)self, (void)options, (void)error;
  const gantry_device_info info = {.struct_size = sizeof info,
                                   .name = "abacus",
                                   .kind = GANTRY_DEVICE_ACCELERATOR,
                                   .preferred_group_size = 1,
                                   .max_group_size = 1,
                                   .max_group_extent = {1, 1, 1},
                                   .total_memory = 1 << 20,
                                   .free_memory = GANTRY_UNKNOWN_SIZE,
                                   .max_allocation = 1 << 20};
  devices->add(devices->context, &info);
  return GANTRY_OK;
}

static gantry_status open_device(void* self, gantry_option_values options, uint32_t id,
                                 void** opened, const gantry_sink* error) {
  (void)self, (void)id;
  Device* device = malloc(sizeof *device);
  if (device) device->modulus = (uint32_t)options.values[0].number;
  *opened = device;
  return allocated(device, error);
}

// The operation power(out, in), as a plan of one launch.

static gantry_status answer_power(void* self, const gantry_operation_request* request,
                                  const gantry_answer_sink* answer, const gantry_sink* error) {
  (void)self, (void)error;
  const size_t exponent = (size_t)request->options.values[0].number;
  char source[kMaxTerms];
  memset(source, '0', sizeof source);
  source[exponent] = '1';
  const gantry_plan_argument arguments[] = {{.buffer = 0}, {.buffer = 1}};
  const gantry_plan_launch step = {
      .struct_size = sizeof step,
      .language = "polynomial",
      .source = {source, sizeof source},
      .kernel = "evaluate",
      .range = {.dimensions = 1, .global = {request->operands[0].shape[0], 1, 1}},
      .argument_count = 2,
      .arguments = arguments};
  answer->launch(answer->context, &step);
  return GANTRY_OK;
}

// The tables.

static const gantry_option kModulus = {.struct_size = sizeof kModulus,
                                       .type = GANTRY_OPTION_INTEGER,
                                       .name = "modulus",
                                       .default_text = "1000",
                                       .minimum = 2,
                                       .maximum = UINT32_MAX};
static const gantry_config_factory kConfig = {.struct_size = sizeof kConfig,
                                              .backend = "plain",
                                              .option_count = 1,
                                              .options = (const gantry_option* const[]){&kModulus}};
static const gantry_queue_table kQueue = {sizeof kQueue, submit,          finish, make_mark,
                                          check_mark,    seconds_between, keep,   keep};
static const gantry_device_table kTable = {sizeof kTable, &kQueue, target,  allocate, release,
                                           create_queue,  load,    release, free};
static const gantry_device_factory kDevice = {.struct_size = sizeof kDevice,
                                              .backend = "plain",
                                              .device = &kTable,
                                              .list = list,
                                              .open = open_device};
static const gantry_frontend_factory kFrontend = {
    .struct_size = sizeof kFrontend,
    .language = "polynomial",
    .file_extensions = (const char* const[]){".poly", NULL},
    .format = "coefficients",
    .translate = translate};
static const gantry_compiler_factory kCompiler = {.struct_size = sizeof kCompiler,
                                                  .backend = "plain",
                                                  .format = "coefficients",
                                                  .compile = compile};
static const gantry_option kExponent = {.struct_size = sizeof kExponent,
                                        .type = GANTRY_OPTION_INTEGER,
                                        .name = "exponent",
                                        .default_text = "2",
                                        .maximum = kMaxTerms - 1};
static const gantry_operation_factory kPower = {
    .struct_size = sizeof kPower,
    .name = "power",
    .backend = "plain",
    .operand_names = (const char* const[]){"out", "in", NULL},
    .option_count = 1,
    .options = (const gantry_option* const[]){&kExponent},
    .answer = answer_power};

static gantry_status register_factories(const gantry_registrar* host, const gantry_sink* error) {
  (void)error;
  host->add_config(host->context, &kConfig);
  host->add_device(host->context, &kDevice);
  host->add_frontend(host->context, &kFrontend);
  host->add_compiler(host->context, &kCompiler);
  host->add_operation(host->context, &kPower);
  return GANTRY_OK;
}

const gantry_plugin* gantry_plugin_entry(void) {
  static const gantry_plugin plugin = {GANTRY_ABI_MAJOR, sizeof plugin, "plain", "1.0",
                                       register_factories};
  return &plugin;
}
