// Labels each point with its nearest centre. Points are stored one feature after another.
kernel void kmeans(global int* labels, global const float* points, global const float* centres,
                   int n, int clusters, int features) {
  int i = get_global_id(0);
  if (i >= n) return;
  int best = 0;
  float best_distance = FLT_MAX;
  for (int c = 0; c < clusters; c++) {
    float sum = 0;
    for (int f = 0; f < features; f++) {
      float d = points[f * n + i] - centres[c * features + f];
      sum += d * d;
    }
    if (sum < best_distance) {
      best_distance = sum;
      best = c;
    }
  }
  labels[i] = best;
}
