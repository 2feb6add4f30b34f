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
  X(ASSERTION, assertion)

#define TANTO_STATUS_ENUMERATOR(upper, lower) TANTO_##upper,
typedef enum tanto_status { TANTO_STATUS_MAP(TANTO_STATUS_ENUMERATOR) } tanto_status;
#undef TANTO_STATUS_ENUMERATOR

typedef enum tanto_data_format {
  TANTO_UINT8,
  TANTO_UINT16,
  TANTO_UINT32,
  TANTO_INT32,
  TANTO_FLOAT32,
  TANTO_BFLOAT16,
  TANTO_BFLOAT8_B /* whole tiles only */
} tanto_data_format;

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
} tanto_report;

#endif
