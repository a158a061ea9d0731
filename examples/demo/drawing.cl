// The kernels of job.yaml. They use only arithmetic and sqrt, which round the same way on every
// device, so the drawing has the same bytes wherever it is made.
#pragma OPENCL FP_CONTRACT OFF

#define SPAN (TILE + 2 * RADIUS)

int clamped_index(int x, int y, int width, int height) {
  return clamp(y, 0, height - 1) * width + clamp(x, 0, width - 1);
}

float sum(float4 v) { return v.x + v.y + v.z + v.w; }

// Bytes to floats. With fewer than three channels the picture is grey.
kernel void decode(global float4* colour, global const uchar* photo, int width, int channels) {
  const int i = get_global_id(1) * width + get_global_id(0);
  global const uchar* pixel = photo + i * channels;
  const int step = channels >= 3 ? 1 : 0;
  colour[i] = (float4)(pixel[0], pixel[step], pixel[2 * step], 0.0f) / 255.0f;
}

// A blur that spares edges: a neighbour counts for less the more its colour differs. Each group
// loads its tile, with a border, into local memory once.
kernel void blur(global float4* soft, global const float4* colour, int width, int height) {
  local float4 tile[SPAN][SPAN];
  const int column = get_local_id(0);
  const int row = get_local_id(1);
  const int left = get_group_id(0) * TILE - RADIUS;
  const int top = get_group_id(1) * TILE - RADIUS;
  for (int y = row; y < SPAN; y += TILE) {
    for (int x = column; x < SPAN; x += TILE) {
      tile[y][x] = colour[clamped_index(left + x, top + y, width, height)];
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);

  const int x = get_global_id(0);
  const int y = get_global_id(1);
  if (x >= width || y >= height) return;
  const float4 centre = tile[row + RADIUS][column + RADIUS];
  float4 total = 0.0f;
  float total_weight = 0.0f;
  for (int dy = 0; dy <= 2 * RADIUS; ++dy) {
    for (int dx = 0; dx <= 2 * RADIUS; ++dx) {
      const float4 neighbour = tile[row + dy][column + dx];
      const float4 difference = neighbour - centre;
      const float spread = 1.0f + 60.0f * sum(difference * difference);
      const float weight = 1.0f / (spread * spread);
      total += neighbour * weight;
      total_weight += weight;
    }
  }
  soft[y * width + x] = total / total_weight;
}

// The size of the Sobel gradient, over all channels.
kernel void find_edges(global float* edges, global const float4* soft, int width, int height) {
  const int x = get_global_id(0);
  const int y = get_global_id(1);
  float4 across = 0.0f;
  float4 down = 0.0f;
  for (int dy = -1; dy <= 1; ++dy) {
    for (int dx = -1; dx <= 1; ++dx) {
      const float4 value = soft[clamped_index(x + dx, y + dy, width, height)];
      across += value * (float)(dx * (2 - dy * dy));
      down += value * (float)(dy * (2 - dx * dx));
    }
  }
  edges[y * width + x] = sqrt(sum(across * across + down * down));
}

// Tone-maps the brightness, flattens it into bands, and draws the edges over it.
kernel void paint(global uchar* drawing, global const float4* soft, global const float* edges,
                  int width, float exposure, int bands, float ink, float4 luminance_weights) {
  const int i = get_global_id(1) * width + get_global_id(0);
  const float4 light = soft[i] * soft[i] + 0.002f;  // Squaring undoes the file's gamma.
  const float luminance = sum(light * luminance_weights);
  const float exposed = luminance * exposure;
  const float toned = sqrt(1.5f * exposed / (1.0f + exposed));
  const float banded = (floor(toned * bands) + 0.5f) / bands;
  const float4 wash = sqrt(light / luminance) * banded;

  const float line = clamp((edges[i] * ink - 0.3f) * 1.6f, 0.0f, 1.0f);
  const float4 inked = clamp(wash * (1.0f - 0.9f * line), 0.0f, 1.0f) * 255.0f + 0.5f;
  drawing[3 * i] = (uchar)inked.x;
  drawing[3 * i + 1] = (uchar)inked.y;
  drawing[3 * i + 2] = (uchar)inked.z;
}
