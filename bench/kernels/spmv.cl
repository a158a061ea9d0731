// y = A * x, with A in compressed sparse rows.
kernel void spmv(global float* y, global const int* row_starts, global const int* columns,
                 global const float* values, global const float* x, int rows) {
  int row = get_global_id(0);
  if (row >= rows) return;
  float sum = 0;
  for (int j = row_starts[row]; j < row_starts[row + 1]; j++) sum += values[j] * x[columns[j]];
  y[row] = sum;
}
