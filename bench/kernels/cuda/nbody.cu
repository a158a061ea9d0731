// The twin of ../nbody.cl, which uses swizzles.
kernel void nbody(global float4* acceleration, global const float4* bodies, float softening,
                  int n) {
  int i = get_global_id(0);
  if (i >= n) return;
  float3 self = make_float3(bodies[i].x, bodies[i].y, bodies[i].z);
  float3 sum = make_float3(0.0f, 0.0f, 0.0f);
  for (int j = 0; j < n; j++) {
    float4 other = bodies[j];
    float3 d = make_float3(other.x, other.y, other.z) - self;
    float inverse = rsqrt(d.x * d.x + d.y * d.y + d.z * d.z + softening);
    sum = sum + d * (other.w * inverse * inverse * inverse);
  }
  acceleration[i] = make_float4(sum.x, sum.y, sum.z, 0.0f);
}
