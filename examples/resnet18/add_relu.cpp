// relu(a + b), with the sum kept in DST.
void kernel(pipe<T> as, pipe<T> bs, pipe<T> out, uint32 count) {
  for (uint32 i = 0; i < count; i++) {
    as.wait_front();
    bs.wait_front();
    out.reserve_back();
    {
      math<T> m;
      m.add(as, bs, 0, 0, 0);
      m.relu(0);
      m.pack(0, out);
    }
    out.push_back();
    as.pop_front();
    bs.pop_front();
  }
}
