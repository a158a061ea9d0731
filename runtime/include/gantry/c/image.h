// Images and samplers, as arguments of a launch.
#ifndef GANTRY_C_IMAGE_H
#define GANTRY_C_IMAGE_H

#include "gantry/c/handles.h"

// The channels of a pixel, as they lie in memory. The values are OpenCL's.
typedef enum gantry_channel_order {
  GANTRY_ORDER_R = 0x10B0,
  GANTRY_ORDER_A = 0x10B1,
  GANTRY_ORDER_RG = 0x10B2,
  GANTRY_ORDER_RA = 0x10B3,
  GANTRY_ORDER_RGB = 0x10B4,
  GANTRY_ORDER_RGBA = 0x10B5,
  GANTRY_ORDER_BGRA = 0x10B6,
  GANTRY_ORDER_ARGB = 0x10B7,
  GANTRY_ORDER_INTENSITY = 0x10B8,  // One channel, read as all four.
  GANTRY_ORDER_LUMINANCE = 0x10B9,  // One channel, read as red, green and blue.
} gantry_channel_order;

// A buffer seen as pixels, which lie row after row with no gaps. The buffer's dtype is that of a
// channel: an integer of 8, 16 or 32 bits, float16 or float32.
typedef struct gantry_image {
  gantry_buffer* buffer;
  uint64_t size[3];  // In pixels, x first; an array's layers come last. Other axes are 0 or 1.
  gantry_channel_order order;
  bool normalized;  // Integers of 8 or 16 bits stand for 0 to 1 or, if signed, -1 to 1.
} gantry_image;

// What a read outside the image gives.
typedef enum gantry_address_mode {
  GANTRY_ADDRESS_NONE = 0,  // The kernel makes none. If it does, as for the next.
  GANTRY_ADDRESS_CLAMP_TO_EDGE = 1,
  GANTRY_ADDRESS_CLAMP = 2,   // A border of zeros.
  GANTRY_ADDRESS_REPEAT = 3,  // These two need normalized coordinates.
  GANTRY_ADDRESS_MIRRORED_REPEAT = 4,
} gantry_address_mode;

typedef enum gantry_filter_mode {
  GANTRY_FILTER_NEAREST = 0,
  GANTRY_FILTER_LINEAR = 1,
} gantry_filter_mode;

typedef struct gantry_sampler {
  bool normalized_coords;  // The image spans 0 to 1 on each axis, and not its size in pixels.
  gantry_address_mode address;
  gantry_filter_mode filter;
} gantry_sampler;

#endif  // GANTRY_C_IMAGE_H
