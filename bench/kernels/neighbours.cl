#define K 8

// The mean distance from each query to its K nearest points in the plane.
kernel void neighbours(global float* means, global const float2* queries,
                       global const float2* points, int point_count, int n) {
  int i = get_global_id(0);
  if (i >= n) return;
  float2 query = queries[i];
  float nearest[K];
  for (int k = 0; k < K; k++) nearest[k] = FLT_MAX;
  for (int j = 0; j < point_count; j++) {
    float2 d = points[j] - query;
    float squared = d.x * d.x + d.y * d.y;
    if (squared >= nearest[K - 1]) continue;
    int k = K - 1;
    for (; k > 0 && nearest[k - 1] > squared; k--) nearest[k] = nearest[k - 1];
    nearest[k] = squared;
  }
  float sum = 0;
  for (int k = 0; k < K; k++) sum += sqrt(nearest[k]);
  means[i] = sum / K;
}
