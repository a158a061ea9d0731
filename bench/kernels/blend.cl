// Lays one image over another, by the opacity in w.
kernel void blend(global float4* out, global const float4* front, global const float4* back,
                  int n) {
  int i = get_global_id(0);
  if (i >= n) return;
  float4 colour = front[i];
  out[i] = colour * colour.w + back[i] * (1.0f - colour.w);
}
