# Ray-traces scene.png, the input of job.yaml.
#
#   gantry run examples/demo/scene.yaml --out-dir examples/demo

params: {w: 600, h: 376, samples: 4}

programs: [scene.cl]

buffers:
  spheres:
    dtype: float32
    shape: [count, 8]
    values:  # Centre and radius, then colour and how much it mirrors.
      - [0.1, 1.0, 0.6, 1.0, 0.90, 0.10, 0.07, 0.01]
      - [-1.75, 0.65, -0.1, 0.65, 0.03, 0.42, 0.55, 0.01]
      - [2.0, 0.75, 0.9, 0.75, 0.80, 0.80, 0.85, 0.80]
      - [1.05, 0.36, -1.0, 0.36, 1.00, 0.62, 0.05, 0.01]
      - [-0.65, 0.24, -1.35, 0.24, 0.30, 0.62, 0.12, 0.01]
  scene: {dtype: uint8, shape: [h, w, 3]}

steps:
  - {kernel: trace, global: [w, h], args: [scene, spheres, count, samples]}

outputs:
  scene: scene.png
