/* Who last touched each byte of one memory, by ranges. Memory is cut into chunks, and a chunk has a
   lane for each actor and way of access, so that a new access changes only its own lane. */
#pragma once

#include "sim/chip/code.h"
#include "sim/chip/request.h"

enum { CHECK_CHUNK_BYTES = 8192 };

/* The ways to access memory. Those from CHECK_STORE on are writes. */
typedef enum check_way {
  CHECK_LOAD,         /* by a processor or the unpacker: over at once */
  CHECK_READ_SOURCE,  /* of a NoC read */
  CHECK_WRITE_SOURCE, /* of a NoC write */
  CHECK_STORE,        /* by a processor or the packer: over at once */
  CHECK_READ_TARGET,
  CHECK_WRITE_TARGET,
  CHECK_INCREMENT,
} check_way;

/* A route is a core's index, or one of these. */
enum { CHECK_TO_DRAM = 254, CHECK_TO_MANY = 255 };

typedef union check_key {
  struct {
    uint16_t actor : 11, way : 3, noc : 1, multicast : 1;
    sim_manner manner;
    uint8_t route; /* of a NoC write or an increment */
  };
  uint32_t word;
} check_key;

typedef struct check_access {
  check_key key;
  uint32_t time;
  sim_site site;
} check_access;

typedef struct check_range {
  uint16_t start, end;
  uint32_t time;
  sim_site site;
} check_range;

typedef struct check_lane {
  check_key key;
  uint16_t count, capacity;
  check_range *ranges; /* sorted, and disjoint */
} check_lane;

typedef struct check_chunk {
  check_lane *lanes;
  uint32_t count, capacity;
} check_chunk;

typedef struct check_shadow {
  check_chunk *chunks;
  size_t count;
} check_shadow;

static inline bool check_writes(check_key key) { return key.way >= CHECK_STORE; }

/* Multicasts have a virtual channel of their own. */
static inline uint32_t check_channel_of(check_key key) {
  return key.multicast ? SIM_CHANNELS : key.manner.detour;
}

/* These two return false if memory ran out. */
bool check_shadow_init(check_shadow *shadow, uint64_t bytes);
bool check_chunk_record(check_chunk *chunk, const check_access *access, uint32_t start,
                        uint32_t end);
void check_shadow_destroy(check_shadow *shadow);

/* The lane's first range that ends above `offset`, or its count. */
static inline uint32_t check_lane_find(const check_lane *lane, uint32_t offset) {
  uint32_t low = 0, high = lane->count;
  if (high == 0 || lane->ranges[high - 1].end <= offset) return high;
  while (low < high) {
    uint32_t middle = (low + high) / 2;
    if (lane->ranges[middle].end <= offset) low = middle + 1;
    else high = middle;
  }
  return low;
}
