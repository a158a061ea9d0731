// The cumulative normal distribution, by Abramowitz and Stegun's formula 26.2.17.
float normal_cdf(float d) {
  float k = 1.0f / (1.0f + 0.2316419f * fabs(d));
  float poly = 1.781477937f + k * (-1.821255978f + k * 1.330274429f);
  poly = k * (0.31938153f + k * (-0.356563782f + k * poly));
  float tail = 0.39894228f * exp(-0.5f * d * d) * poly;
  if (d > 0) return 1.0f - tail;
  return tail;
}

kernel void black_scholes(global float* call, global float* put, global const float* price,
                          global const float* strike, global const float* years, float rate,
                          float volatility, int n) {
  int i = get_global_id(0);
  if (i >= n) return;
  float s = price[i], x = strike[i], t = years[i];
  float spread = volatility * sqrt(t);
  float d1 = (log(s / x) + (rate + 0.5f * volatility * volatility) * t) / spread;
  float n1 = normal_cdf(d1), n2 = normal_cdf(d1 - spread);
  float discounted = x * exp(-rate * t);
  call[i] = s * n1 - discounted * n2;
  put[i] = discounted * (1.0f - n2) - s * (1.0f - n1);
}
