// The peers of primitives.hpp on an NVIDIA GPU.
#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <cub/device/device_histogram.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <cub/device/device_segmented_sort.cuh>

#include "primitives.hpp"

namespace gantry::bench::operations {
namespace {

struct Scratch {
  void* memory = nullptr;  // Null asks CUB for the size.
  std::size_t size = 0;
};

struct RowStart {
  __host__ __device__ int operator()(int row) const { return row * length; }
  int length;
};

struct RowOf {
  __host__ __device__ int operator()(int index) const { return index / length; }
  int length;
};

cudaError_t run(Scratch& scratch, const PrimitiveCall& call, cudaStream_t stream) {
  auto& [memory, size] = scratch;
  const int count = call.rows * call.length;
  const thrust::counting_iterator<int> numbers(0);
  const auto starts = thrust::make_transform_iterator(numbers, RowStart{call.length});
  const auto floats = [&](int index) { return call.at<float>(index); };
  const auto integers = [&](int index) { return call.at<unsigned>(index); };
  switch (call.primitive) {
    case Primitive::SumFloats:
      return call.rows == 1
                 ? cub::DeviceReduce::Sum(memory, size, floats(1), floats(0), count, stream)
                 : cub::DeviceSegmentedReduce::Sum(memory, size, floats(1), floats(0), call.rows,
                                                   starts, starts + 1, stream);
    case Primitive::SumBytes:
      return cub::DeviceReduce::Sum(memory, size, call.at<std::uint8_t>(1),
                                    call.at<std::uint64_t>(0), count, stream);
    case Primitive::MaxIntegers:
      return cub::DeviceReduce::Max(memory, size, integers(1), integers(0), count, stream);
    case Primitive::ScanFloats:
      return call.rows == 1
                 ? cub::DeviceScan::InclusiveSum(memory, size, floats(1), floats(0), count, stream)
                 : cub::DeviceScan::InclusiveSumByKey(
                       memory, size, thrust::make_transform_iterator(numbers, RowOf{call.length}),
                       floats(1), floats(0), count, cuda::std::equal_to<>{}, stream);
    case Primitive::ScanIntegers:
      return cub::DeviceScan::InclusiveSum(memory, size, integers(1), integers(0), count, stream);
    case Primitive::SortIntegers:
      return call.rows == 1
                 ? cub::DeviceRadixSort::SortKeys(memory, size, integers(1), integers(0), count, 0,
                                                  32, stream)
                 : cub::DeviceSegmentedSort::SortKeys(memory, size, integers(1), integers(0), count,
                                                      call.rows, starts, starts + 1, stream);
    case Primitive::SortDoubles:
      return cub::DeviceRadixSort::SortKeys(memory, size, call.at<double>(1), call.at<double>(0),
                                            count, 0, 64, stream);
    case Primitive::SortPairs:
      return cub::DeviceRadixSort::SortPairs(memory, size, floats(2), floats(0), integers(3),
                                             integers(1), count, 0, 32, stream);
    case Primitive::CountBytes:
      return cub::DeviceHistogram::HistogramEven(memory, size, call.at<std::uint8_t>(1),
                                                 integers(0), kBins + 1, 0, kBins, count, stream);
    case Primitive::CountFloats:
      return cub::DeviceHistogram::HistogramEven(memory, size, floats(1), integers(0), kBins + 1,
                                                 0.0F, 1.0F, count, stream);
    default: return cudaErrorNotSupported;
  }
}

}  // namespace

void* gantry_cub_plan(const PrimitiveCall* call) {
  Scratch scratch;
  if (run(scratch, *call, nullptr) != cudaSuccess) return nullptr;
  return cudaMalloc(&scratch.memory, scratch.size) == cudaSuccess ? new Scratch(scratch) : nullptr;
}

bool gantry_cub_queue(void* plan, const PrimitiveCall* call, void* stream) {
  return run(*static_cast<Scratch*>(plan), *call, static_cast<cudaStream_t>(stream)) == cudaSuccess;
}

}  // namespace gantry::bench::operations
