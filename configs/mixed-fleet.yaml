# One file for machines with different hardware and different plugins.

# A backend that a machine lacks is passed over.
backend: [cuda, opencl, cpu]

# So is a device that falls short of this.
require:
  features: [fp64]
  memory: 1GiB

# The earlier folder wins, so a site can replace a plugin. Paths start at this file's folder, and
# "default" is the folder beside libgantry. A folder that is missing is reported and skipped.
plugin_dirs: [site-plugins, default]

# A section for a backend that is not installed is allowed; `gantry info` mentions it.
backends:
  cuda: &one_gpu_per_process
    device_id: local_rank  # The MPI or Slurm local rank, modulo the visible devices.
  opencl:
    <<: *one_gpu_per_process
    prefer_gpu: true
  cpu:
    num_threads: ${SLURM_CPUS_PER_TASK:-0}
