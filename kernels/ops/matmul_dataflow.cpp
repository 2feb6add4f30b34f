// Feeds a matmul one operand. As the reader it has A, which each row of a team shares. As the
// writer it has B, which each column shares, and it also writes the result. The first core of the
// row or column reads, and multicasts to the others. MATRIX is the operand's for a result `matrix`.
#include "matmul.h"
#if PADDED
#include "padding.h"
#endif
#if IS_B
#include "write_tiles.h"
#endif

// The arguments are a_tiles, a_ready and so on for A, and b_tiles and so on for B.
#if IS_B
#define OWN(name) b_##name
#define OPERAND b
#else
#define OWN(name) a_##name
#define OPERAND a
#endif

// The receivers are the rectangle from (x0, y0) to (x1, y1), and count themselves into `ready`.
void send(pipe<IN> operand, uint32 tiles, semaphore ready, semaphore arrived, uint32 receivers,
          uint32 x0, uint32 y0, uint32 x1, uint32 y1) {
  ready.wait(receivers);
  ready.set(0);
  if (tiles > 0) operand.write_mcast(0, operand, 0, tiles * TILE, x0, y0, x1, y1, receivers);
  write_barrier();
  arrived.set(1);
  arrived.set_mcast(arrived, x0, y0, x1, y1, receivers);
  write_barrier();
}

void receive(semaphore ready, semaphore arrived, uint32 sender_x, uint32 sender_y) {
  arrived.set(0);
  ready.inc(sender_x, sender_y, 1);
  arrived.wait(1);
}

void kernel(global<IN> OPERAND, pipe<IN> OWN(tiles),
#if PADDED
            local<IN> OWN(padding), uint32 OWN(height), uint32 OWN(width),
#endif
#if IS_B
            global<OUT> y, pipe<OUT> output, uint32 chunk EDGES,
#endif
            ROUNDS, semaphore OWN(ready), semaphore OWN(arrived), uint32 OWN(sender_x),
            uint32 OWN(sender_y), uint32 OWN(first_x), uint32 OWN(first_y), uint32 OWN(last_x),
            uint32 OWN(last_y)) {
  pipe<IN> operand = OWN(tiles);
  bool sends = (IS_B ? team_row : team_column) == 0;
  uint32 receivers = (IS_B ? team_height : team_width) - 1, pitch = IS_B ? across : inner;
#if PADDED
  make_padding(OWN(padding), 0);
#endif
  for (uint32 round = first; round < first + count; round++) {
    FIND_BLOCK(round);
    uint32 own = MATRIX;
    for (uint32 k = 0; k < inner; k += depth) {
      uint32 slice = least(depth, inner - k);
      uint32 lines = IS_B ? slice : rows, length = IS_B ? columns : slice;
      uint32 corner = IS_B ? (own * inner + k) * across + left : (own * down + top) * inner + k;
      operand.reserve_back();
      if (sends) {
        for (uint32 line = 0; length > 0 && line < lines; line++)
          operand.read(line * length * TILE, OPERAND, (corner + line * pitch) * TILE,
                       length * TILE);
        read_barrier();
#if PADDED
        for (uint32 i = 0; i < lines * length; i++)
          pad_tile(operand, i, corner + i / length * pitch + i % length, OWN(height), OWN(width),
                   OWN(padding));
#endif
        if (receivers > 0)
          send(operand, lines * length, OWN(ready), OWN(arrived), receivers, OWN(first_x),
               OWN(first_y), OWN(last_x), OWN(last_y));
      } else {
        receive(OWN(ready), OWN(arrived), OWN(sender_x), OWN(sender_y));
      }
      operand.push_back();
    }
#if IS_B
    for (uint32 row = matrix * down + top; row < matrix * down + top + rows; row++) {
      for (uint32 done = 0; done < columns; done += chunk) {
        output.wait_front();
        WRITE_TILES(0, row * across + left + done, least(chunk, columns - done));
        write_barrier();
        output.pop_front();
      }
    }
#endif
  }
}
