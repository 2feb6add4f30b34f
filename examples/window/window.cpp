// Copies the window of x that starts at STARTS into y, a row at a time. What lies outside x is
// `filler`.
constexpr int32 x_dims[] = {X_DIMS}, y_dims[] = {Y_DIMS}, starts[] = {STARTS};
constexpr int32 last = sizeof(starts) / sizeof(starts[0]) - 1;
constexpr int32 x_width = x_dims[last], y_width = y_dims[last], start = starts[last];

// The columns of y that x has.
constexpr int32 left = start < 0 ? -start : 0;
constexpr int32 right = x_width - start < y_width ? x_width - start : y_width;

// The row of x that shows in this row of y, or -1.
int32 source_of(uint32 row) {
  int32 source = 0, stride = 1;
  for (int32 d = last - 1; d >= 0; d--) {
    int32 index = int32(row % y_dims[d]) + starts[d];
    if (index < 0 || index >= x_dims[d]) return -1;
    source += index * stride;
    stride *= x_dims[d];
    row /= y_dims[d];
  }
  return source;
}

void kernel(global<T> x, global<T> y, global<T> filler, local<T> x_row, local<T> y_row,
            local<T> blank, uint32 first, uint32 count) {
  blank.read(0, filler, 0, y_width);
  read_barrier();
  y_row.copy(0, blank, 0, y_width);
  for (uint32 row = first; row < first + count; row++) {
    int32 source = left < right ? source_of(row) : -1;
    if (source >= 0) {
      // The NoC cannot start at any column, but the processor can.
      x_row.read(0, x, source * x_width, x_width);
      read_barrier();
      y_row.copy(left, x_row, left + start, right - left);
      y_row.write(0, y, row * y_width, y_width);
    } else {
      blank.write(0, y, row * y_width, y_width);
    }
    write_barrier();
  }
}
