// Reads and writes images of every type. Coordinates and colours come from buffers.

#define READ(name, Image, Color, read, Coordinates, coordinates)                \
  kernel void name(global Color* out, read_only Image image, sampler_t sampler, \
                   global const Coordinates* at) {                              \
    int i = get_global_id(0);                                                   \
    out[i] = read(image, sampler, at[i].coordinates);                           \
  }

READ(read_1d, image1d_t, float4, read_imagef, float4, x)
READ(read_2d, image2d_t, float4, read_imagef, float4, xy)
READ(read_3d, image3d_t, float4, read_imagef, float4, xyzw)
READ(read_1d_array, image1d_array_t, float4, read_imagef, float4, xy)
READ(read_2d_array, image2d_array_t, float4, read_imagef, float4, xyzw)
READ(read_signed, image2d_t, int4, read_imagei, float4, xy)
READ(read_unsigned, image2d_t, uint4, read_imageui, int4, xy)

// Each work-item also writes outside the image.
kernel void write_reals(write_only image2d_t image, global const float4* colors) {
  int2 at = (int2)(get_global_id(0), get_global_id(1));
  write_imagef(image, at, colors[at.y * get_image_width(image) + at.x]);
  write_imagef(image, at + get_image_dim(image), (float4)1);
  write_imagef(image, -1 - at, (float4)1);
}

kernel void write_signed(write_only image3d_t image, global const int4* colors) {
  int i = get_global_id(0);
  write_imagei(image, (int4)(0, i % 2, i / 2, 0), colors[i]);
}

kernel void write_unsigned(write_only image1d_buffer_t image, global const uint4* colors) {
  int i = get_global_id(0);
  write_imageui(image, i, colors[i]);
}

const sampler_t kBorder = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_CLAMP | CLK_FILTER_NEAREST;
constant sampler_t kSmooth = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_REPEAT | CLK_FILTER_LINEAR;

float red_at(read_only image2d_t image, sampler_t sampler, float2 at) {
  return read_imagef(image, sampler, at).x;
}

kernel void samplers(global float* out, image2d_t image, sampler_t given) {
  const sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
  out[0] = red_at(image, kBorder, (float2)(-1, 0));
  out[1] = red_at(image, edge, (float2)(9, 0));
  out[2] = red_at(image, kSmooth, (float2)(0, 0));
  out[3] = red_at(image, given, (float2)(1, 0.5f));
  out[4] = read_imagef(image, (int2)(0, 1)).x;
}

kernel void queries(global int* out, image3d_t volume, image2d_array_t layers) {
  vstore4(get_image_dim(volume), 0, out);
  out[4] = get_image_depth(volume);
  out[5] = get_image_height(layers);
  out[6] = get_image_array_size(layers);
  out[7] = get_image_channel_order(volume) == CLK_RG;
  out[8] = get_image_channel_data_type(volume) == CLK_SNORM_INT16;
  out[9] = get_image_channel_data_type(layers) == CLK_SIGNED_INT16;
}
