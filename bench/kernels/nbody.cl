// A body is its position, with its mass in w.
kernel void nbody(global float4* acceleration, global const float4* bodies, float softening,
                  int n) {
  int i = get_global_id(0);
  if (i >= n) return;
  float3 self = bodies[i].xyz;
  float3 sum = 0.0f;
  for (int j = 0; j < n; j++) {
    float4 other = bodies[j];
    float3 d = other.xyz - self;
    float inverse = rsqrt(d.x * d.x + d.y * d.y + d.z * d.z + softening);
    sum += d * (other.w * inverse * inverse * inverse);
  }
  acceleration[i] = (float4)(sum, 0.0f);
}
