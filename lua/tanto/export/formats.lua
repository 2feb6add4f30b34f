-- The formats that the exported check reads, and its tolerance where a math kernel works in each.
-- A card's FPU keeps 10 bits of a float32's fraction, and its SFPU approximates. So each tolerance
-- is about four units in the last place that the card keeps.
return {
  uint8 = 0,
  uint16 = 0,
  uint32 = 0,
  int32 = 0,
  float32 = 1 / 256,
  bfloat16 = 1 / 32,
  bfloat8_b = 1 / 16,
  bfloat4_b = 1 / 2,
  float16 = 1 / 256,
  int8 = 0,
}
