// Reading and writing images, which lie densely in buffers. OpenCL 1.2's section 8 gives the rules.
//
// No coordinate reaches outside the buffer. The format is the same for all work-items, so branches
// on it do not diverge, and those on the image's type and a constant sampler are folded away.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

// What the front end passes for an image: its pixels, its gantry_image_layout and its type.
#define IMAGE_PARAMETERS                                                                      \
  global uchar *pixels, int3 size, uint order, uint type, uint channel_size, uint pixel_size, \
      int dimensions, bool is_array
#define IMAGE \
  (Image) { pixels, size, order, type, channel_size, pixel_size, dimensions, is_array }

typedef struct {
  global uchar* pixels;
  int3 size;
  uint order;
  uint type;
  uint channel_size;
  uint pixel_size;
  int dimensions;  // Without an array's layers, which are on the next axis.
  bool is_array;
} Image;

// --- Channels as they are stored: zero-extended, and in the order of memory. ---

static uint pixel_index(Image image, int3 at) {
  return ((uint)at.z * image.size.y + at.y) * image.size.x + at.x;
}

static uint4 load_channels(Image image, int3 at) {
  const uint index = pixel_index(image, at);
  uint4 words = 0;
  switch (image.pixel_size) {
    case 1: words.x = image.pixels[index]; break;
    case 2: words.x = ((global ushort*)image.pixels)[index]; break;
    case 3: words.x = as_uint((uchar4)(vload3(index, image.pixels), 0)); break;
    case 4: words.x = ((global uint*)image.pixels)[index]; break;
    case 6: words.xy = as_uint2((ushort4)(vload3(index, (global ushort*)image.pixels), 0)); break;
    case 8: words.xy = ((global uint2*)image.pixels)[index]; break;
    case 12: words.xyz = vload3(index, (global uint*)image.pixels); break;
    default: words = ((global uint4*)image.pixels)[index];
  }
  const uint4 bytes = words.xxxx >> (uint4)(0, 8, 16, 24) & 0xff;
  const uint4 shorts = words.xxyy >> (uint4)(0, 16, 0, 16) & 0xffff;
  return image.channel_size == 1 ? bytes : image.channel_size == 2 ? shorts : words;
}

static void store_channels(Image image, int3 at, uint4 channels) {
  const uint index = pixel_index(image, at);
  uint4 words = channels;
  if (image.channel_size == 1) words.x = as_uint(convert_uchar4(channels));
  if (image.channel_size == 2) words.xy = as_uint2(convert_ushort4(channels));
  switch (image.pixel_size) {
    case 1: image.pixels[index] = words.x; break;
    case 2: ((global ushort*)image.pixels)[index] = words.x; break;
    case 3: vstore3(as_uchar4(words.x).xyz, index, image.pixels); break;
    case 4: ((global uint*)image.pixels)[index] = words.x; break;
    case 6: vstore3(as_ushort4(words.xy).xyz, index, (global ushort*)image.pixels); break;
    case 8: ((global uint2*)image.pixels)[index] = words.xy; break;
    case 12: vstore3(words.xyz, index, (global uint*)image.pixels); break;
    default: ((global uint4*)image.pixels)[index] = words;
  }
}

// --- Channel types. ---

static bool is_real(Image image) { return image.type >= CLK_HALF_FLOAT; }
static bool is_normalized(Image image) { return image.type <= CLK_UNORM_INT16; }

static bool is_signed(Image image) {
  return image.type <= CLK_SNORM_INT16 ||
         (image.type >= CLK_SIGNED_INT8 && image.type <= CLK_SIGNED_INT32);
}

// Of an integer channel.
static uint highest(Image image) {
  return UINT_MAX >> (32 - 8 * image.channel_size + is_signed(image));
}

static int4 extended(Image image, uint4 channels) {
  const uint sign = is_signed(image) ? highest(image) + 1 : 0;
  return as_int4((channels ^ sign) - sign);
}

// The product with the reciprocal takes one correction to be the quotient, so the highest is 1.
static float4 to_unit_range(float4 x, float high) {
  const float4 guess = x * (1 / high);
  return fmax(mad(mad(-guess, high, x), 1 / high, guess), -1.0f);
}

static float4 to_reals(Image image, uint4 channels) {
  if (image.type == CLK_FLOAT) return as_float4(channels);
  if (image.type == CLK_HALF_FLOAT) return convert_float4(as_half4(convert_ushort4(channels)));
  if (image.type == CLK_UNSIGNED_INT32) return convert_float4(channels);
  const float4 whole = convert_float4(extended(image, channels));
  return is_normalized(image) ? to_unit_range(whole, highest(image)) : whole;
}

static int4 to_integers(Image image, uint4 channels) {
  return is_real(image) ? convert_int4(to_reals(image, channels)) : extended(image, channels);
}

static uint4 from_signed(Image image, int4 x) {
  const int high = min(highest(image), (uint)INT_MAX);
  return as_uint4(clamp(x, is_signed(image) ? ~high : 0, high));
}

static uint4 from_reals(Image image, float4 x) {
  if (image.type == CLK_FLOAT) return as_uint4(x);
  if (image.type == CLK_HALF_FLOAT) return convert_uint4(as_ushort4(convert_half4(x)));
  return from_signed(image, convert_int4_rte(is_normalized(image) ? x * (float)highest(image) : x));
}

// --- Channel orders. ---

// Channels that the pixel lacks are zero in `c`. So is a border, which then gets the right alpha.
static uint4 to_color(Image image, uint4 c, uint one) {
  switch (image.order) {
    case CLK_RGBA: return c;
    case CLK_BGRA: return c.zyxw;
    case CLK_ARGB: return c.yzwx;
    case CLK_A: return c.wwwx;
    case CLK_RA: return c.xwwy;
    case CLK_INTENSITY: return c.xxxx;
    case CLK_LUMINANCE: return (uint4)(c.xxx, one);
    default: return (uint4)(c.xyz, one);
  }
}

static uint4 from_color(Image image, uint4 color) {
  switch (image.order) {
    case CLK_BGRA: return color.zyxw;
    case CLK_ARGB: return color.wxyz;
    case CLK_A: return color.wwww;
    case CLK_RA: return color.xwww;
    default: return color;
  }
}

static float4 to_real_color(Image image, float4 channels) {
  return as_float4(to_color(image, as_uint4(channels), as_uint(1.0f)));
}

// --- Addressing. ---

static uint address_mode(uint sampler) { return sampler & 0xe; }

// All ones on the axes that the sampler applies to, and on those that the image has.
static int3 sampled_axes(Image image) { return (int3)(0, 1, 2) < image.dimensions; }
static int3 present_axes(Image image) {
  return (int3)(0, 1, 2) < image.dimensions + image.is_array;
}

static int3 nearest_inside(Image image, int3 at) {
  return clamp(at, (int3)0, image.size - 1) & present_axes(image);
}

static uint4 fetch(Image image, int3 at, uint sampler) {
  const int3 inside = nearest_inside(image, at);
  const uint4 channels = load_channels(image, inside);
  const bool is_border =
      address_mode(sampler) == CLK_ADDRESS_CLAMP && any((inside != at) & sampled_axes(image));
  return is_border ? (uint4)0 : channels;
}

// In pixels. A layer is rounded, and never scaled.
static float3 pixel_position(Image image, float3 at, uint sampler) {
  float3 folded = at;
  if (address_mode(sampler) == CLK_ADDRESS_REPEAT) folded = at - floor(at);
  if (address_mode(sampler) == CLK_ADDRESS_MIRRORED_REPEAT) folded = fabs(at - 2 * rint(at * 0.5f));
  if (sampler & CLK_NORMALIZED_COORDS_TRUE) folded *= convert_float3(image.size);
  return sampled_axes(image) ? folded : rint(at);
}

// A repeating coordinate is at most one pixel outside the image.
static int3 pixel_at(Image image, float3 whole, uint sampler) {
  const int3 at = convert_int3(whole);
  if (address_mode(sampler) != CLK_ADDRESS_REPEAT) return at;
  const int3 wrapped = at < 0 ? image.size - 1 : at >= image.size ? (int3)0 : at;
  return sampled_axes(image) ? wrapped : at;
}

static int3 nearest_pixel(Image image, float3 at, uint sampler) {
  return pixel_at(image, floor(pixel_position(image, at, sampler)), sampler);
}

// A loop, so that the code for all formats is there only once.
static float4 interpolate(Image image, float3 at, uint sampler) {
  const int3 axes = sampled_axes(image);
  const float3 position = pixel_position(image, at, sampler) - (axes ? (float3)0.5f : (float3)0);
  const float3 low = floor(position);
  const float3 part = axes ? position - low : (float3)0;
  const int3 first = pixel_at(image, low, sampler);
  const int3 second = pixel_at(image, low + 1, sampler);
  float4 sum = 0;
  for (int corner = 0; corner < 1 << image.dimensions; ++corner) {
    const int3 is_high = ((corner & (int3)(1, 2, 4)) != 0) & axes;
    const float3 weights = is_high ? part : 1 - part;
    const uint4 channels = fetch(image, is_high ? second : first, sampler);
    sum += weights.x * weights.y * weights.z * to_reals(image, channels);
  }
  return sum;
}

static void write(Image image, int3 at, uint4 color) {
  const int3 inside = nearest_inside(image, at);
  if (!any((inside != at) & sampled_axes(image)))
    store_channels(image, inside, from_color(image, color));
}

// --- What the front end calls. ---

float4 read_imagef(IMAGE_PARAMETERS, int3 at, uint sampler) {
  return to_real_color(IMAGE, to_reals(IMAGE, fetch(IMAGE, at, sampler)));
}

float4 read_imagef_at(IMAGE_PARAMETERS, float3 at, uint sampler) {
  const Image image = IMAGE;
  if (sampler & CLK_FILTER_LINEAR) return to_real_color(image, interpolate(image, at, sampler));
  return to_real_color(image,
                       to_reals(image, fetch(image, nearest_pixel(image, at, sampler), sampler)));
}

static uint4 read_integers(Image image, int3 at, uint sampler) {
  return to_color(image, as_uint4(to_integers(image, fetch(image, at, sampler))), 1);
}

// These two are also read_imageui, whose bits are the same.
uint4 read_imagei(IMAGE_PARAMETERS, int3 at, uint sampler) {
  return read_integers(IMAGE, at, sampler);
}

uint4 read_imagei_at(IMAGE_PARAMETERS, float3 at, uint sampler) {
  return read_integers(IMAGE, nearest_pixel(IMAGE, at, sampler), sampler);
}

void write_imagef(IMAGE_PARAMETERS, int3 at, float4 color) {
  write(IMAGE, at, from_reals(IMAGE, color));
}

void write_imagei(IMAGE_PARAMETERS, int3 at, int4 color) {
  const Image image = IMAGE;
  write(image, at,
        is_real(image) ? from_reals(image, convert_float4(color)) : from_signed(image, color));
}

void write_imageui(IMAGE_PARAMETERS, int3 at, uint4 color) {
  const Image image = IMAGE;
  write(image, at,
        is_real(image) ? from_reals(image, convert_float4(color)) : min(color, highest(image)));
}
