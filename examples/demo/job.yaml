# Turns a photograph into an ink-and-wash drawing: blur, find edges, then tone and ink.
#
#   gantry run examples/demo/job.yaml
#   gantry run examples/demo/job.yaml --input photo=holiday.jpg --set ink=2 --set bands=4

params:
  exposure: 1.2  # Brightness before tone mapping.
  bands: 7       # Levels of brightness in the wash.
  ink: 1.0       # Strength of the outlines.
  radius: 3      # Of the blur, in pixels.
  tile: 16       # The side of a work-group.

programs:
  - {file: drawing.cl, defines: {RADIUS: radius, TILE: tile}}

buffers:
  photo:   {file: scene.png, dtype: uint8, shape: [h, w, channels]}
  colour:  {dtype: float32, shape: [h, w, 4]}
  soft:    {dtype: float32, shape: [h, w, 4]}
  edges:   {dtype: float32, shape: [h, w]}
  drawing: {dtype: uint8, shape: [h, w, 3]}

steps:
  - {kernel: decode, global: [w, h], args: [colour, photo, w, channels]}
  - {kernel: blur, global: [w, h], local: [tile, tile], round_up: true, args: [soft, colour, w, h]}
  - {kernel: find_edges, global: [w, h], args: [edges, soft, w, h]}
  - kernel: paint
    global: [w, h]
    args: [drawing, soft, edges, w, exposure, bands, ink, [0.2126, 0.7152, 0.0722, 0]]

outputs:
  drawing: drawing.png
