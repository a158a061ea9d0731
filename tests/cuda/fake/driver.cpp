// A stand-in for libcuda.so.1; see state.hpp. It keeps CUDA's rules on which context is current.
#pragma GCC visibility push(default)
#include "state.hpp"
#pragma GCC visibility pop

#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <functional>
#include <map>
#include <mutex>

#include "common/saboteur.hpp"

// NOLINTBEGIN(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
// NOLINTBEGIN(performance-no-int-to-ptr): these are cuda.h's names, and its addresses.

struct CUctx_st {
  CUdevice device;
};
struct CUstream_st {
  CUcontext owner;
};
struct CUevent_st {
  CUcontext owner;
};
struct CUfunc_st {
  std::string symbol;
  int max_dynamic_shared = 48 << 10;
};
struct CUmod_st {
  CUcontext owner;
  std::map<std::string, CUfunc_st> functions;
};
using FakeWork = std::function<CUresult(CUstream)>;
struct CUgraphNode_st {
  std::size_t index;
  FakeWork work;
  bool is_in_chain;
};
struct CUgraph_st {
  CUcontext owner;
  std::deque<CUgraphNode_st> nodes{};
};
struct CUgraphExec_st {
  CUcontext owner;
  std::vector<FakeWork> work{};
};

namespace {

constexpr std::size_t kFakeMemory = std::size_t{1} << 30;

struct Memory {
  CUcontext owner;
  std::size_t size;
  CUmemorytype type;
};

gantry::test::FakeCuda state;
gantry::test::Saboteur saboteur;
std::array<CUctx_st, 2> primaries{{{0}, {1}}};
std::map<CUdeviceptr, Memory> allocations;
std::recursive_mutex mutex;
thread_local std::array<CUcontext, 8> stack{};
thread_local std::size_t depth = 0;

CUcontext current() { return stack.at(depth); }

CUresult sabotage() {
  if (saboteur.is_lost) return CUDA_ERROR_ILLEGAL_ADDRESS;
  return saboteur.strikes() ? CUDA_ERROR_OUT_OF_MEMORY : CUDA_SUCCESS;
}

void count_objects(int change) {
  state.live_objects += change;
  saboteur.live_objects += change;
}

// Runs `body` if `owner` is the current context.
template <typename Body>
CUresult unfailing(CUcontext owner, Body body) {
  const std::lock_guard lock(mutex);
  if (owner == nullptr || owner != current()) {
    ++state.calls_in_wrong_context;
    return CUDA_ERROR_INVALID_CONTEXT;
  }
  body();
  return CUDA_SUCCESS;
}

template <typename Body>
CUresult in_context(CUcontext owner, Body body) {
  const CUresult result = sabotage();
  return result == CUDA_SUCCESS ? unfailing(owner, body) : result;
}

CUresult wait_result() {
  const CUresult result = sabotage();
  return result == CUDA_SUCCESS ? state.wait_result : result;
}

CUcontext owner_of(CUstream stream) { return stream == nullptr ? current() : stream->owner; }

template <typename T>
CUresult make(T** object) {
  return in_context(current(), [&] {
    *object = new T{current()};
    count_objects(1);
  });
}

template <typename T>
CUresult destroy(T* object) {
  return unfailing(object->owner, [&] {
    delete object;
    count_objects(-1);
  });
}

template <typename T, typename Value>
CUresult answer(T* destination, Value value) {
  *destination = static_cast<T>(value);
  return CUDA_SUCCESS;
}

CUresult allocate(void** address, std::size_t size, CUmemorytype type) {
  if (size > kFakeMemory) return CUDA_ERROR_OUT_OF_MEMORY;
  return in_context(current(), [&] {
    *address = std::aligned_alloc(256, (size + 255) / 256 * 256);
    allocations[reinterpret_cast<CUdeviceptr>(*address)] = {current(), size, type};
    count_objects(1);
  });
}

template <typename T>
CUresult set_rows(CUdeviceptr start, std::size_t pitch, T value, std::size_t width,
                  std::size_t height, CUstream stream) {
  if (start % sizeof value != 0) return CUDA_ERROR_INVALID_VALUE;
  return in_context(owner_of(stream), [&] {
    for (std::size_t row = 0; row < height; ++row) {
      std::fill_n(reinterpret_cast<T*>(start + row * pitch), width, value);
    }
  });
}

FakeWork work_of(const CUDA_KERNEL_NODE_PARAMS& launch) {
  std::vector<std::string> values;
  values.reserve(state.parameter_sizes.size());
  for (const std::size_t size : state.parameter_sizes) {
    values.emplace_back(static_cast<const char*>(launch.kernelParams[values.size()]), size);
  }
  return [launch, values](CUstream stream) mutable {
    std::vector<void*> addresses;
    addresses.reserve(values.size());
    for (std::string& value : values) addresses.push_back(value.data());
    return cuLaunchKernel(launch.func, launch.gridDimX, launch.gridDimY, launch.gridDimZ,
                          launch.blockDimX, launch.blockDimY, launch.blockDimZ,
                          launch.sharedMemBytes, stream, addresses.data(), nullptr);
  };
}

FakeWork work_of(const CUDA_MEMCPY3D& copy) {
  return std::bind_front(cuMemcpyAsync, copy.dstDevice, copy.srcDevice, copy.WidthInBytes);
}

FakeWork work_of(const CUDA_MEMSET_NODE_PARAMS& fill) {
  if (fill.elementSize == 1)
    return std::bind_front(cuMemsetD8Async, fill.dst, fill.value, fill.width);
  if (fill.elementSize == 2)
    return std::bind_front(cuMemsetD16Async, fill.dst, fill.value, fill.width);
  return std::bind_front(cuMemsetD2D32Async, fill.dst, fill.pitch, fill.value, fill.width,
                         fill.height);
}

// Only a chain is taken.
CUresult add_node(CUgraphNode* node, CUgraph graph, const CUgraphNode* after, size_t count,
                  const FakeWork& work) {
  auto& nodes = graph->nodes;
  if (count != 0 && (nodes.empty() || count != 1 || *after != &nodes.back())) {
    return CUDA_ERROR_INVALID_VALUE;
  }
  const bool is_in_chain = nodes.empty() || count == 1;
  return in_context(graph->owner,
                    [&] { *node = &nodes.emplace_back(nodes.size(), work, is_in_chain); });
}

CUresult set_node(CUgraphExec graph, CUgraphNode node, const FakeWork& work) {
  if (state.refuses_node_updates) return CUDA_ERROR_INVALID_VALUE;
  return in_context(graph->owner, [&] {
    graph->work.at(node->index) = work;
    ++state.nodes_updated;
  });
}

}  // namespace

gantry::test::FakeCuda* fake_cuda() { return &state; }
gantry::test::Saboteur* gantry_test_saboteur() { return &saboteur; }

CUresult cuInit(unsigned) { return state.init_result; }
CUresult cuDriverGetVersion(int* version) { return answer(version, state.version); }
CUresult cuGetErrorName(CUresult error, const char** name) {
  return answer(name, error == CUDA_ERROR_NO_DEVICE ? "CUDA_ERROR_NO_DEVICE" : "CUDA_ERROR_OTHER");
}
CUresult cuGetErrorString(CUresult, const char** text) { return answer(text, "a fake failure"); }

CUresult cuDeviceGetCount(int* count) { return answer(count, primaries.size()); }
CUresult cuDeviceGet(CUdevice* device, int id) { return answer(device, id); }
CUresult cuDeviceTotalMem(size_t* bytes, CUdevice) { return answer(bytes, kFakeMemory); }
CUresult cuDeviceGetName(char* name, int size, CUdevice device) {
  std::strncpy(name, device == 0 ? "Fake zero" : "Fake one", size);
  return CUDA_SUCCESS;
}
CUresult cuDeviceGetUuid(CUuuid* uuid, CUdevice device) {
  for (int i = 0; i < 16; ++i) uuid->bytes[i] = static_cast<char>(16 * i + device);
  return CUDA_SUCCESS;
}
CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute which, CUdevice) {
  if (saboteur.strikes()) return CUDA_ERROR_UNKNOWN;
  switch (which) {
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: return answer(value, state.capability / 10);
    case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: return answer(value, state.capability % 10);
    case CU_DEVICE_ATTRIBUTE_COMPUTE_MODE: return answer(value, CU_COMPUTEMODE_DEFAULT);
    case CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z: return answer(value, 64);
    case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: return answer(value, 227 << 10);
    case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: return answer(value, 132);
    default: return answer(value, 1024);
  }
}

CUresult cuDevicePrimaryCtxRetain(CUcontext* context, CUdevice device) {
  if (const CUresult result = sabotage(); result != CUDA_SUCCESS) return result;
  const std::lock_guard lock(mutex);
  ++saboteur.live_objects;
  ++state.primary_references.at(device);
  ++state.primary_retains.at(device);
  return answer(context, &primaries.at(device));
}
CUresult cuDevicePrimaryCtxRelease(CUdevice device) {
  const std::lock_guard lock(mutex);
  --saboteur.live_objects;
  --state.primary_references.at(device);
  return CUDA_SUCCESS;
}
CUresult cuCtxCreate_v4(CUcontext* context, CUctxCreateParams*, unsigned, CUdevice device) {
  return cuCtxPushCurrent(*context = new CUctx_st{device});
}
CUresult cuCtxDestroy(CUcontext context) {
  if (current() == context) --depth;
  delete context;
  return CUDA_SUCCESS;
}
CUresult cuCtxGetCurrent(CUcontext* context) { return answer(context, current()); }
CUresult cuCtxPushCurrent(CUcontext context) { return answer(&stack.at(++depth), context); }
CUresult cuCtxPopCurrent(CUcontext* context) { return answer(context, stack.at(depth--)); }
CUresult cuCtxGetDevice(CUdevice* device) {
  return in_context(current(), [&] { *device = current()->device; });
}

CUresult cuMemAlloc(CUdeviceptr* pointer, size_t size) {
  void* address = nullptr;
  const CUresult result = allocate(&address, size, CU_MEMORYTYPE_DEVICE);
  *pointer = reinterpret_cast<CUdeviceptr>(address);
  return result;
}
CUresult cuMemHostAlloc(void** address, size_t size, unsigned) {
  return allocate(address, size, CU_MEMORYTYPE_HOST);
}
CUresult cuMemHostGetDevicePointer(CUdeviceptr* pointer, void* address, unsigned) {
  return answer(pointer, reinterpret_cast<CUdeviceptr>(address));
}
CUresult cuMemFree(CUdeviceptr pointer) {
  const std::lock_guard lock(mutex);
  return unfailing(allocations.at(pointer).owner, [&] {
    allocations.erase(pointer);
    std::free(reinterpret_cast<void*>(pointer));
    count_objects(-1);
  });
}
CUresult cuMemFreeHost(void* address) { return cuMemFree(reinterpret_cast<CUdeviceptr>(address)); }
CUresult cuPointerGetAttribute(void* value, CUpointer_attribute which, CUdeviceptr pointer) {
  const std::lock_guard lock(mutex);
  auto found = allocations.upper_bound(pointer);
  if (found == allocations.begin()) return CUDA_ERROR_INVALID_VALUE;
  const auto& [start, memory] = *--found;
  if (pointer - start >= memory.size) return CUDA_ERROR_INVALID_VALUE;
  auto* const wide = static_cast<std::uint64_t*>(value);
  auto* const narrow = static_cast<int*>(value);
  switch (which) {
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER: return answer(wide, pointer);
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR: return answer(wide, start);
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE: return answer(wide, memory.size);
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE: return answer(narrow, memory.type);
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL: return answer(narrow, memory.owner->device);
    default: return answer(narrow, 0);
  }
}
CUresult cuMemcpyAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream) {
  return in_context(owner_of(stream), [&] {
    std::memcpy(reinterpret_cast<void*>(to), reinterpret_cast<void*>(from), size);
  });
}
CUresult cuMemsetD8Async(CUdeviceptr start, unsigned char value, size_t count, CUstream stream) {
  return set_rows(start, 0, value, count, 1, stream);
}
CUresult cuMemsetD16Async(CUdeviceptr start, unsigned short value, size_t count, CUstream stream) {
  return set_rows(start, 0, value, count, 1, stream);
}
CUresult cuMemsetD32Async(CUdeviceptr start, unsigned value, size_t count, CUstream stream) {
  return set_rows(start, 0, value, count, 1, stream);
}
CUresult cuMemsetD2D32Async(CUdeviceptr start, size_t pitch, unsigned value, size_t width,
                            size_t height, CUstream stream) {
  return set_rows(start, pitch, value, width, height, stream);
}

CUresult cuStreamCreate(CUstream* stream, unsigned) { return make(stream); }
CUresult cuStreamDestroy(CUstream stream) { return destroy(stream); }
CUresult cuStreamGetCtx(CUstream stream, CUcontext* owner) {
  return answer(owner, owner_of(stream));
}
CUresult cuStreamSynchronize(CUstream stream) {
  const CUresult result = in_context(owner_of(stream), [] {});
  return result == CUDA_SUCCESS ? state.wait_result : result;
}
CUresult cuEventCreate(CUevent* event, unsigned) { return make(event); }
CUresult cuEventDestroy(CUevent event) { return destroy(event); }
CUresult cuEventRecord(CUevent, CUstream stream) {
  return in_context(owner_of(stream), [] {});
}
CUresult cuEventQuery(CUevent) { return wait_result(); }
CUresult cuEventSynchronize(CUevent) { return wait_result(); }
#undef cuEventElapsedTime
extern "C" __attribute__((visibility("default"))) CUresult cuEventElapsedTime(float* milliseconds,
                                                                              CUevent, CUevent) {
  return answer(milliseconds, 250);
}

CUresult cuModuleLoadDataEx(CUmodule* module, const void*, unsigned, CUjit_option*, void**) {
  const std::lock_guard lock(mutex);
  ++state.modules_loaded;
  return make(module);
}
CUresult cuModuleUnload(CUmodule module) { return destroy(module); }
CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char* symbol) {
  return in_context(module->owner, [&] {
    *function = &module->functions.try_emplace(symbol, CUfunc_st{symbol}).first->second;
  });
}
CUresult cuModuleGetFunctionCount(unsigned* count, CUmodule) {
  return answer(count, state.symbols.size());
}
CUresult cuModuleEnumerateFunctions(CUfunction* functions, unsigned count, CUmodule module) {
  for (unsigned i = 0; i < count; ++i) {
    cuModuleGetFunction(&functions[i], module, state.symbols.at(i).c_str());
  }
  return CUDA_SUCCESS;
}
CUresult cuFuncGetName(const char** name, CUfunction function) {
  return answer(name, function->symbol.c_str());
}
CUresult cuFuncGetParamInfo(CUfunction, size_t index, size_t*, size_t* size) {
  if (index >= state.parameter_sizes.size()) return CUDA_ERROR_INVALID_VALUE;
  return answer(size, state.parameter_sizes[index]);
}
CUresult cuFuncGetAttribute(int* value, CUfunction_attribute which, CUfunction) {
  if (const CUresult result = sabotage(); result != CUDA_SUCCESS) return result;
  return answer(value, which == CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK ? 1024 : 0);
}
CUresult cuFuncSetAttribute(CUfunction function, CUfunction_attribute, int value) {
  return answer(&function->max_dynamic_shared, value);
}
CUresult cuLaunchKernel(CUfunction function, unsigned x, unsigned y, unsigned z, unsigned block_x,
                        unsigned block_y, unsigned block_z, unsigned shared_size, CUstream stream,
                        void** arguments, void**) {
  if (x > INT32_MAX || y > 65'535 || z > 65'535 ||
      shared_size > static_cast<unsigned>(function->max_dynamic_shared)) {
    return CUDA_ERROR_INVALID_VALUE;
  }
  return in_context(owner_of(stream), [&] {
    state.launches.push_back({{x, y, z}, {block_x, block_y, block_z}, shared_size});
    for (const std::size_t size : state.parameter_sizes) {
      state.launches.back().arguments.emplace_back(static_cast<const char*>(*arguments++), size);
    }
  });
}

CUresult cuGraphCreate(CUgraph* graph, unsigned) { return make(graph); }
CUresult cuGraphDestroy(CUgraph graph) { return destroy(graph); }
CUresult cuGraphExecDestroy(CUgraphExec graph) { return destroy(graph); }
CUresult cuGraphAddKernelNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after,
                              size_t count, const CUDA_KERNEL_NODE_PARAMS* launch) {
  return add_node(node, graph, after, count, work_of(*launch));
}
CUresult cuGraphAddMemcpyNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after,
                              size_t count, const CUDA_MEMCPY3D* copy, CUcontext) {
  return add_node(node, graph, after, count, work_of(*copy));
}
CUresult cuGraphAddMemsetNode(CUgraphNode* node, CUgraph graph, const CUgraphNode* after,
                              size_t count, const CUDA_MEMSET_NODE_PARAMS* fill, CUcontext) {
  return add_node(node, graph, after, count, work_of(*fill));
}
CUresult cuGraphAddDependencies_v2(CUgraph graph, const CUgraphNode* from, const CUgraphNode* to,
                                   const CUgraphEdgeData* edge, size_t count) {
  if (count != 1 || (*from)->index + 1 != (*to)->index) return CUDA_ERROR_INVALID_VALUE;
  return in_context(graph->owner, [&] {
    (*to)->is_in_chain = true;
    if (edge->type == CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC) ++state.early_starts;
  });
}
CUresult cuGraphExecKernelNodeSetParams(CUgraphExec graph, CUgraphNode node,
                                        const CUDA_KERNEL_NODE_PARAMS* launch) {
  return set_node(graph, node, work_of(*launch));
}
CUresult cuGraphExecMemcpyNodeSetParams(CUgraphExec graph, CUgraphNode node,
                                        const CUDA_MEMCPY3D* copy, CUcontext) {
  return set_node(graph, node, work_of(*copy));
}
CUresult cuGraphExecMemsetNodeSetParams(CUgraphExec graph, CUgraphNode node,
                                        const CUDA_MEMSET_NODE_PARAMS* fill, CUcontext) {
  return set_node(graph, node, work_of(*fill));
}
CUresult cuGraphInstantiateWithFlags(CUgraphExec* made, CUgraph graph, unsigned long long) {
  for (const CUgraphNode_st& node : graph->nodes) {
    if (!node.is_in_chain) return CUDA_ERROR_INVALID_VALUE;
  }
  if (const CUresult result = make(made); result != CUDA_SUCCESS) return result;
  return unfailing(graph->owner, [&] {
    for (const CUgraphNode_st& node : graph->nodes) (*made)->work.push_back(node.work);
    ++state.graphs_instantiated;
  });
}
CUresult cuGraphLaunch(CUgraphExec graph, CUstream stream) {
  for (const FakeWork& work : graph->work) {
    if (const CUresult result = work(stream); result != CUDA_SUCCESS) return result;
  }
  return CUDA_SUCCESS;
}

// NOLINTEND(performance-no-int-to-ptr)
// NOLINTEND(readability-identifier-naming,readability-inconsistent-declaration-parameter-name)
