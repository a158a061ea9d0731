// A xorshift generator. The result is above 0 and at most 1.
float next_uniform(uint* state) {
  uint x = *state;
  x ^= x << 13;
  x ^= x >> 17;
  x ^= x << 5;
  *state = x;
  return ((x >> 8) + 1) / 16777216.0f;
}

// The pay-off of an Asian option on one random path of prices.
kernel void monte_carlo(global float* payoffs, global const uint* seeds, float drift, float spread,
                        float strike, int steps, int n) {
  int i = get_global_id(0);
  if (i >= n) return;
  uint state = seeds[i];
  float price = 1.0f, sum = 0.0f;
  for (int s = 0; s < steps; s++) {
    float radius = sqrt(-2.0f * log(next_uniform(&state)));
    float normal = radius * cos(6.2831853f * next_uniform(&state));
    price *= exp(drift + spread * normal);
    sum += price;
  }
  payoffs[i] = fmax(sum / steps - strike, 0.0f);
}
