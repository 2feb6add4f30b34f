/* Which bytes of a buffer hold something that was written, from launch to launch. */
#pragma once

#include "sim/memory/memory.h"
#include "sim/observers/check/bitmap.h"

/* The buffer's bitmap: of its backing, or of its part of each core's L1 in turn. It has no bits if
   all is written, unless the caller `will_clear` some. Returns false if memory ran out. */
bool check_written_bits(const sim_memory *memory, const sim_buffer *buffer, bool will_clear,
                        check_bits *out);

/* Notes who copied undefined bytes to the buffer. */
void check_written_blame(const sim_buffer *buffer, uint64_t start, uint64_t end, const char *file,
                         uint32_t line, const char *kernel);

/* These two take an offset into the pages, or a piece. They return false if memory ran out. */
bool check_written_by_host(const sim_memory *memory, const sim_buffer *buffer, uint64_t offset,
                           uint64_t bytes);
bool check_piece_written(const sim_memory *memory, sim_piece piece);
/* A launch that the checker does not see may write anything. */
void check_written_unseen(sim_memory *memory);
/* Fails with `uninitialized` unless these bytes of the pages are written, but for padding: the
   buffer has `size` elements. */
tanto_status check_read_by_host(const sim_memory *memory, const sim_buffer *buffer, uint64_t size,
                                uint64_t offset, uint64_t bytes, sim_error *error);
