# One file for every rank on every machine. `local_rank` is a rank's place among those on its own
# machine, modulo the devices there, so each gets a GPU of its own while there are enough.
backend: [cuda, vulkan, opencl, cpu]
backends:
  cuda: {device_id: local_rank}
  vulkan: {device_id: local_rank}
  opencl: {device_id: local_rank}
