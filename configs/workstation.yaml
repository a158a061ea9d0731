# A developer's machine: the GPU if it works, otherwise the processor.
# Try it: gantry info --config configs/workstation.yaml

# In order of preference. `gantry info` says why an entry was passed over.
backend: [cuda, cpu]

backends:
  cuda:
    device_id: auto  # The best one. An index or "uuid:..." pins it.
  cpu:
    num_threads: 0  # Every core that this process may use.

memory:
  cache_limit: 10%  # Keep little idle memory: the desktop shares this GPU.
