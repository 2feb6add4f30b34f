/* The vocabulary that the simulated chip shares with the public API. Hosts include <tanto.h>. */
#ifndef TANTO_TYPES_H
#define TANTO_TYPES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Room for the fields of later releases, so that a struct keeps its size. Leave it zero. */
#define TANTO_RESERVED(words) uint64_t reserved[words]

/* The order fixes the numeric values: new codes go at the end. */
#define TANTO_STATUS_MAP(X)                   \
  X(OK, ok)                                   \
  X(BAD_ARGUMENT, bad_argument)               \
  X(CLOSED, closed)                           \
  X(COMPILE, compile)                         \
  X(IO, io)                                   \
  X(DENIED, denied)                           \
  X(L1_OVERFLOW, l1_overflow)                 \
  X(DRAM_OVERFLOW, dram_overflow)             \
  X(OUT_OF_MEMORY, out_of_memory)             \
  X(DEADLOCK, deadlock)                       \
  X(STEP_LIMIT, step_limit)                   \
  X(CANCELLED, cancelled)                     \
  X(OUT_OF_BOUNDS, out_of_bounds)             \
  X(ILLEGAL_INSTRUCTION, illegal_instruction) \
  X(MISALIGNED, misaligned)                   \
  X(MISSING_BARRIER, missing_barrier)         \
  X(MULTICAST, multicast)                     \
  X(PIPE_PROTOCOL, pipe_protocol)             \
  X(DST_OVERFLOW, dst_overflow)               \
  X(DST_PROTOCOL, dst_protocol)               \
  X(MISSING_INIT, missing_init)               \
  X(FORMAT_MISMATCH, format_mismatch)         \
  X(UNINITIALIZED, uninitialized)             \
  X(RACE, race)                               \
  X(CONTRACT, contract)                       \
  X(ASSERTION, assertion)                     \
  X(LANE_FLAGS, lane_flags)

/* The formats, from TANTO_UINT8 to TANTO_INT8. New ones go at the end. A BLOCK format exists
   only in whole tiles, where each 16 elements share an exponent. The columns after the kind are an
   element's bits, those of its fraction, its type on the host as a .npy header would give it, and
   the format's name and number in TT-Metalium. */
/* clang-format off */
#define TANTO_FORMAT_MAP(X) \
  X(UINT8,     uint8,     UNSIGNED,  8,  0, "|u1", UInt8,     30) \
  X(UINT16,    uint16,    UNSIGNED, 16,  0, "<u2", UInt16,     9) \
  X(UINT32,    uint32,    UNSIGNED, 32,  0, "<u4", UInt32,    24) \
  X(INT32,     int32,     SIGNED,   32,  0, "<i4", Int32,      8) \
  X(FLOAT32,   float32,   FLOAT,    32, 23, "<f4", Float32,    0) \
  X(BFLOAT16,  bfloat16,  FLOAT,    16,  7, "<B2", Float16_b,  5) \
  X(BFLOAT8_B, bfloat8_b, BLOCK,     8,  6, "<f4", Bfp8_b,     6) \
  X(BFLOAT4_B, bfloat4_b, BLOCK,     4,  2, "<f4", Bfp4_b,     7) \
  X(FLOAT16,   float16,   FLOAT,    16, 10, "<f2", Float16,    1) \
  X(INT8,      int8,      SIGNED,    8,  0, "|i1", Int8,      14)
/* clang-format on */

#define TANTO_ENUMERATOR(upper, ...) TANTO_##upper,
typedef enum tanto_status { TANTO_STATUS_MAP(TANTO_ENUMERATOR) } tanto_status;
typedef enum tanto_data_format { TANTO_FORMAT_MAP(TANTO_ENUMERATOR) } tanto_data_format;
#undef TANTO_ENUMERATOR

typedef enum tanto_kernel_kind { TANTO_READER, TANTO_WRITER, TANTO_MATH } tanto_kernel_kind;

typedef enum tanto_pipe_kind { TANTO_INPUT, TANTO_OUTPUT, TANTO_INTERMED } tanto_pipe_kind;

/* A finding that did not stop the launch, as first made on the lowest core. */
typedef struct tanto_warning {
  tanto_status code;
  const char *message, *file;
  uint32_t line;
  const char *kernel;
  uint32_t core_x, core_y;
  uint64_t count; /* how often this line made it, on all cores */
  TANTO_RESERVED(4);
} tanto_warning;

/* Of a compiled kernel, as our compiler has built it. The data is its statics and constants. */
typedef struct tanto_kernel_sizes {
  uint32_t code_bytes, data_bytes, stack_bytes;
} tanto_kernel_sizes;

/* What a launch did. The library owns it, and may add fields at its end. */
typedef struct tanto_report {
  uint32_t cores;        /* those that ran a kernel */
  uint64_t instructions; /* of all kernels together */
  double seconds;        /* on the host, not on the chip */
  uint32_t l1_bytes;     /* in pipes, locals and buffers, on the fullest core */
  uint64_t noc_bytes;    /* a multicast counts once */
  uint64_t dram_read_bytes, dram_written_bytes;
  uint64_t cycles;        /* modelled; 0 without the setting `profile`, or when `unmodelled` */
  const char *bottleneck; /* one sentence, if there are cycles; else NULL */
  const char *unmodelled; /* why a profiled launch has no cycles; else NULL */
  const tanto_warning *warnings;
  size_t warning_count;
  tanto_kernel_sizes sizes[3]; /* the greatest, by tanto_kernel_kind; 0 for a Lua kernel */
} tanto_report;

#endif
