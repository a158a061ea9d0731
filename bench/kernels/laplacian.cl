// A 7-point stencil on a volume, launched over a flat range. The faces are left as they are.
kernel void laplacian(global float* out, global const float* in, int nx, int ny, int nz) {
  int i = get_global_id(0);
  if (i >= nx * ny * nz) return;
  int x = i % nx;
  int y = (i / nx) % ny;
  int z = i / (nx * ny);
  if (x == 0 || y == 0 || z == 0 || x == nx - 1 || y == ny - 1 || z == nz - 1) return;
  out[i] = in[i - 1] + in[i + 1] + in[i - nx] + in[i + nx] + in[i - nx * ny] + in[i + nx * ny] -
           6.0f * in[i];
}
