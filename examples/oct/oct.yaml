# Optical coherence tomography: turns a camera's spectra into a cross-section. See README.md.
#
#   gantry run examples/oct/oct.yaml --explain

params:
  remove_mean: 1  # 0 or 1: subtract from each sample the mean of the 128 around it.
  catmull_rom: 1  # 0 or 1: resample by a Catmull-Rom spline, not linearly.
  draw: 1         # 0 or 1: also make the picture.
  # With t from 0 to 1 along a line, resample at c0 + c1 t + c2 t² + c3 t³ ...
  c0: 7.0
  c1: 440.0
  c2: 80.0
  c3: -24.0
  # ... and turn the phase by d0 + d1 t + d2 t² + d3 t³.
  d0: 0.0
  d1: -60.0
  d2: 60.0
  d3: 0.0
  # The decibels that become 0 and 1.
  min: 18.0
  max: 58.0

programs:
  - {file: oct.cl, defines: {REMOVE_MEAN: remove_mean, CATMULL_ROM: catmull_rom}}

buffers:
  raw:       {file: sample.npy, dtype: uint16, shape: [lines, n]}
  positions: {dtype: float32, shape: [n]}
  factors:   {dtype: complex64, shape: [n]}
  levelled:  {dtype: float32, shape: [lines*remove_mean, n]}
  resampled: {dtype: float32, shape: [lines, n]}
  windowed:  {dtype: complex64, shape: [lines, n]}
  bins:      {dtype: complex64, shape: [lines, n]}
  image:     {dtype: float32, shape: [lines, n/2]}
  grey:      {dtype: uint8, shape: [lines, n/2]}
  picture:   {dtype: uint8, shape: [n/2, lines]}

steps:
  - {kernel: tabulate, global: [n], args: [positions, factors, [c0, c1, c2, c3], [d0, d1, d2, d3]]}
  - repeat: remove_mean
    steps:
      - {kernel: subtract_mean, global: [n, lines], local: [256, 1], round_up: true, args: [levelled, raw, n]}
  - {kernel: resample, global: [n, lines], args: [resampled, raw, levelled, positions]}
  - {kernel: apply_window, global: [n, lines], args: [windowed, resampled, factors]}
  - {op: fft, args: [bins, windowed], inverse: true}
  - {kernel: to_decibels, global: [n/2, lines], args: [image, bins, n, min, max]}
  - repeat: draw
    steps:
      - {op: convert, args: [grey, image], scale: 255}
      - {op: transpose, args: [picture, grey]}

outputs:
  image: image.npy
  picture: picture.png
