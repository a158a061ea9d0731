# The config with which gantry_embed_kernels compiles: a build leaves the user's settings and disk
# cache alone.
cache: false
use_environment: false
