// A small ray tracer: spheres on a tiled floor under an evening sky.

typedef struct {
  float4 body;     // Centre and radius.
  float4 surface;  // Colour, and the share of light that it mirrors.
} Sphere;

typedef struct {
  float distance;
  float3 normal;
  float4 surface;
} Hit;

#define FAR 1.0e4f

float3 sky(float3 direction) {
  const float height = sqrt(clamp(direction.y * 3.0f, 0.0f, 1.0f));
  const float3 air = mix((float3)(1.0f, 0.55f, 0.25f), (float3)(0.12f, 0.3f, 0.7f), height);
  const float3 from_moon = direction - normalize((float3)(-0.32f, 0.135f, 1.0f));
  return dot(from_moon, from_moon) < 0.0016f ? (float3)(1.0f, 0.95f, 0.8f) : air;
}

Hit nearest_hit(float3 origin, float3 direction, global const Sphere* spheres, int count) {
  Hit hit = {FAR, (float3)(0.0f, 1.0f, 0.0f), (float4)(0.0f)};
  if (direction.y < -1.0e-3f) {
    hit.distance = -origin.y / direction.y;
    const float3 point = origin + direction * hit.distance;
    const int tile =
        (int)floor(point.x * 0.6f + point.z * 0.3f) + (int)floor(point.z * 0.6f - point.x * 0.3f);
    hit.surface =
        (tile & 1) ? (float4)(0.85f, 0.75f, 0.6f, 0.08f) : (float4)(0.35f, 0.25f, 0.3f, 0.08f);
  }
  for (int i = 0; i < count; ++i) {
    const float4 body = spheres[i].body;
    const float3 to_centre = body.xyz - origin;
    const float along = dot(to_centre, direction);
    const float inside = body.w * body.w - dot(to_centre, to_centre) + along * along;
    if (inside < 0.0f) continue;
    const float distance = along - sqrt(inside);
    if (distance > 0.0f && distance < hit.distance) {
      hit.distance = distance;
      hit.normal = (direction * distance - to_centre) / body.w;
      hit.surface = spheres[i].surface;
    }
  }
  return hit;
}

float3 follow(float3 origin, float3 direction, global const Sphere* spheres, int count) {
  const float3 to_sun = normalize((float3)(-0.7f, 0.65f, -0.45f));
  float3 light = 0.0f;
  float share = 1.0f;
  for (int bounce = 0; bounce < 4; ++bounce) {
    const Hit hit = nearest_hit(origin, direction, spheres, count);
    if (hit.distance >= FAR) return light + share * sky(direction);

    const float haze = hit.distance * hit.distance / (hit.distance * hit.distance + 1500.0f);
    light += share * haze * sky(direction);
    share *= 1.0f - haze;

    origin += direction * hit.distance + hit.normal * 1.0e-3f;
    direction -= 2.0f * dot(direction, hit.normal) * hit.normal;
    const float sunlit = nearest_hit(origin, to_sun, spheres, count).distance >= FAR ? 1.0f : 0.0f;
    const float3 arriving = (float3)(0.14f, 0.17f, 0.27f) + (float3)(1.0f, 0.85f, 0.65f) * sunlit *
                                                                fmax(dot(hit.normal, to_sun), 0.0f);
    const float glint = 0.3f * sunlit * pow(fmax(dot(direction, to_sun), 0.0f), 7.0f);
    light += share * ((1.0f - hit.surface.w) * hit.surface.xyz * arriving + glint);
    share *= hit.surface.w;
  }
  return light;
}

// Averages `samples` by `samples` rays in each pixel.
kernel void trace(global uchar* scene, global const Sphere* spheres, int count, int samples) {
  const int x = get_global_id(0);
  const int y = get_global_id(1);
  const int width = get_global_size(0);
  const int height = get_global_size(1);
  const float3 eye = (float3)(0.0f, 1.35f, -6.0f);
  float3 light = 0.0f;
  for (int ray = 0; ray < samples * samples; ++ray) {
    const float right = x + (ray % samples + 0.5f) / samples - 0.5f * width;
    const float up = 0.37f * height - y - (ray / samples + 0.5f) / samples;
    light += follow(eye, normalize((float3)(right, up, 1.0f * width)), spheres, count);
  }
  const float3 value = sqrt(clamp(light / (float)(samples * samples), 0.0f, 1.0f)) * 255.0f + 0.5f;
  global uchar* pixel = scene + 3 * (y * width + x);
  pixel[0] = (uchar)value.x;
  pixel[1] = (uchar)value.y;
  pixel[2] = (uchar)value.z;
}
