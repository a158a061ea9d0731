# With signals.so in a plugin folder: gantry run job.yaml
buffers:
  samples: {dtype: float32, shape: [2, 4], values: [2, 6, 10, -26, 0, 0, 0, 0]}
  smooth: {dtype: float32, shape: [2, 4]}
  scaled: {dtype: float32, shape: [2, 4]}
steps:
  - {op: moving_average, args: [smooth, samples], window: 2}
  - {op: normalize_peak, args: [scaled, smooth]}
outputs:
  scaled: scaled.npy
