# A server or a container with no GPU.

# One name means that backend or an error. No GPU driver is touched.
backend: cpu

backends:
  cpu:
    num_threads: ${WORKER_THREADS:-0}  # From the environment. 0: the cores this process may use.
    enable_simd: true
    isa: auto  # Or avx512, avx2 or baseline, to run the same code on every machine.

memory:
  step_size: 4KiB   # Allocations are rounded up to this, so that near sizes reuse a block.
  cache_limit: 25%  # Of the container's memory limit.
