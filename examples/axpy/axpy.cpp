void kernel(pipe<T> xs, pipe<T> ys, pipe<T> out, float a, uint32 count) {
  for (uint32 i = 0; i < count; i++) {
    xs.wait_front();
    ys.wait_front();
    out.reserve_back();
    {
      math<T> m;
      m.copy(xs, 0, 0);
      m.mul_scalar(0, a);
      m.copy(ys, 0, 1);
      m.add_dst(0, 1);
      m.pack(0, out);
    }
    out.push_back();
    xs.pop_front();
    ys.pop_front();
  }
}
