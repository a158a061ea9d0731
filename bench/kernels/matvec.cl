#pragma OPENCL EXTENSION cl_khr_fp64 : enable

// y = a * x, with one work-item for each row.
kernel void matvec(global double* y, global const double* a, global const double* x, int rows,
                   int columns) {
  int row = get_global_id(0);
  if (row >= rows) return;
  double sum = 0.0;
  for (int j = 0; j < columns; j++) sum += a[row * columns + j] * x[j];
  y[row] = sum;
}
