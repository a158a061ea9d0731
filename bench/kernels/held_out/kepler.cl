#pragma OPENCL EXTENSION cl_khr_fp64 : enable

// Solves Kepler's equation by Newton's method.
kernel void kepler(global double* out, global const double* mean_anomaly,
                   global const double* eccentricity, int n) {
  int i = get_global_id(0);
  if (i >= n) return;
  double m = mean_anomaly[i], e = eccentricity[i];
  double anomaly = e < 0.8 ? m : 3.141592653589793;
  for (int iteration = 0; iteration < 30; iteration++) {
    double change = (anomaly - e * sin(anomaly) - m) / (1.0 - e * cos(anomaly));
    anomaly -= change;
    if (fabs(change) < 1e-10) break;
  }
  out[i] = anomaly;
}
