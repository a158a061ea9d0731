# An appliance whose GPU shares memory with its processor.

# Too slow without the GPU, so fail at start-up instead of falling back.
backend: cuda
require:
  memory: 2GiB

backends:
  cuda:
    device_id: 0
    enable_zero_copy: true  # Buffers live in memory that both sides reach.

memory:
  cache_limit: 64MiB

cache: false  # The root file system is read-only.

use_environment: false  # GANTRY_BACKEND cannot change what this file says.
