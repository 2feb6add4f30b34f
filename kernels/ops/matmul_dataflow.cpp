// Feeds a matmul one operand, `x`. As the reader it has A, which each row of a team shares. As the
// writer it has B, which each column shares, and it also reads the bias and writes the result. The
// first core of the row or column reads, and multicasts to the others. MATRIX is the operand's for
// a result `matrix`, and K_ACROSS says that K runs along its rows, as in A.
#include "matmul.h"
#if FROM_WINDOWS
#include "read_window_part.h"
#elif FROM_ROWS
#include "read_row_part.h"
#else
#include "read_part.h"
#endif
#if IS_B && TO_ROWS
#include "write_strided.h"
#elif IS_B
#include "write_tiles.h"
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

// Both kernels share one launch's names, so the plan's defines rename what is an operand's own.
void kernel(global<IN> x, pipe<IN> operand, SOURCE,
#if IS_B && HAS_BIAS
            global<BIAS> bias, pipe<BIAS> bias_tiles,
#endif
#if IS_B && TO_ROWS
            global<OUT> y, pipe<OUT> output, uint32 chunk, uint32 y_height, uint32 y_width,
            PAGING(OUT, y),
#elif IS_B
            global<OUT> y, pipe<OUT> output, uint32 chunk EDGES,
#endif
            ROUNDS, semaphore ready, semaphore arrived, uint32 sender_x, uint32 sender_y,
            uint32 first_x, uint32 first_y, uint32 last_x, uint32 last_y) {
  bool sends = (IS_B ? team_row : team_column) == 0;
  uint32 receivers = (IS_B ? team_height : team_width) - 1;
#if PADDED
  make_padding(padding, 0);
#endif
  for (uint32 round = first; round < first + count; round++) {
    FIND_BLOCK(round);
    uint32 side = IS_B ? left : top, breadth = IS_B ? columns : rows;
#if IS_B && HAS_BIAS
    bias_tiles.reserve_back();
    if (columns > 0) bias_tiles.read(0, bias, left * TILE, columns * TILE);
    read_barrier();
    bias_tiles.push_back();
#endif
    for (uint32 k = 0; k < inner; k += depth) {
      uint32 slice = least(depth, inner - k);
      operand.reserve_back();
      if (sends) {
        if (K_ACROSS) read_part(operand, x, MATRIX, side, k, breadth, slice, PASS_SOURCE);
        else read_part(operand, x, MATRIX, k, side, slice, breadth, PASS_SOURCE);
        if (receivers > 0)
          send(operand, breadth * slice, ready, arrived, receivers, first_x, first_y, last_x,
               last_y);
      } else {
        receive(ready, arrived, sender_x, sender_y);
      }
      operand.push_back();
    }
#if IS_B
    for (uint32 row = matrix * down + top; row < matrix * down + top + rows; row++) {
      for (uint32 done = 0; done < columns; done += chunk) {
        uint32 tiles = least(chunk, columns - done);
        output.wait_front();
#if TO_ROWS
        uint32 above = row % down * 32, before = (left + done) * 32;
        write_strided(output, 0, tiles * 32, y, (matrix * y_height + above) * y_width + before,
                      y_width, least(32, y_height - above), least(tiles * 32, y_width - before),
                      PAGES(y));
#else
        WRITE_TILES(0, row * across + left + done, tiles);
#endif
        write_barrier();
        output.pop_front();
      }
    }
#endif
  }
}
