typedef struct {
  float x, y, z;
  float radius;
  float brightness;
} Sphere;

// Shades the nearest sphere on the ray from the origin through each pixel.
kernel void spheres(global float* image, global const Sphere* scene, int count, int width,
                    int height) {
  int x = get_global_id(0);
  int y = get_global_id(1);
  if (x >= width || y >= height) return;
  float3 ray = normalize((float3)((float)x / width - 0.5f, (float)y / height - 0.5f, 1.0f));
  float nearest = FLT_MAX, shade = 0.0f;
  for (int s = 0; s < count; s++) {
    Sphere sphere = scene[s];
    float3 centre = (float3)(sphere.x, sphere.y, sphere.z);
    float along = dot(ray, centre);
    float inside = sphere.radius * sphere.radius - dot(centre, centre) + along * along;
    if (inside <= 0.0f) continue;
    float t = along - sqrt(inside);
    if (t < nearest) {
      nearest = t;
      shade = sphere.brightness * dot(normalize(centre - ray * t), ray);
    }
  }
  image[y * width + x] = shade;
}
