#include "sim/observers/check/shadow.h"

#include <stdlib.h>
#include <string.h>

#include "sim/tables/arch.h"

bool check_shadow_init(check_shadow *shadow, uint64_t bytes) {
  size_t count = bytes / CHECK_CHUNK_BYTES + 1;
  shadow->chunks = calloc(count, sizeof *shadow->chunks);
  shadow->count = shadow->chunks ? count : 0;
  return shadow->chunks;
}

void check_shadow_destroy(check_shadow *shadow) {
  for (size_t i = 0; i < shadow->count; i++) {
    check_chunk *chunk = &shadow->chunks[i];
    for (uint32_t lane = 0; lane < chunk->count; lane++) free(chunk->lanes[lane].ranges);
    if (chunk->lanes) free(chunk->lanes);
  }
  free(shadow->chunks);
}

static check_lane *lane_of(check_chunk *chunk, check_key key) {
  for (uint32_t i = chunk->count; i-- > 0;)
    if (chunk->lanes[i].key.word == key.word) return &chunk->lanes[i];
  if (chunk->count == chunk->capacity) {
    uint32_t capacity = 2 * chunk->capacity + 1;
    check_lane *lanes = realloc(chunk->lanes, capacity * sizeof *lanes);
    if (!lanes) return NULL;
    chunk->lanes = lanes;
    chunk->capacity = capacity;
  }
  chunk->lanes[chunk->count] = (check_lane){key};
  return &chunk->lanes[chunk->count++];
}

/* A new range can split an old one in two. */
static bool make_room(check_lane *lane) {
  if (lane->count + 2 <= lane->capacity) return true;
  uint32_t capacity = 2U * lane->capacity + 2;
  check_range *ranges = realloc(lane->ranges, capacity * sizeof *ranges);
  if (!ranges) return false;
  lane->ranges = ranges;
  lane->capacity = (uint16_t)capacity;
  return true;
}

static bool is_alike(const check_range *a, const check_range *b) {
  return a->time == b->time && a->site == b->site;
}

bool check_chunk_record(check_chunk *chunk, const check_access *access, uint32_t start,
                        uint32_t end) {
  check_lane *lane = lane_of(chunk, access->key);
  if (!lane || !make_room(lane)) return false;
  check_range fresh = {(uint16_t)start, (uint16_t)end, access->time, access->site};
  check_range *ranges = lane->ranges;

  /* The ranges from `first` up to `last` overlap or touch the new one, and make way for `parts`. */
  uint32_t first = start > 0 ? check_lane_find(lane, start - 1) : 0, last = first;
  while (last < lane->count && ranges[last].start <= end) last++;
  check_range parts[3];
  uint32_t count = 0;
  if (first < last && ranges[first].start < start) {
    if (is_alike(&ranges[first], &fresh)) {
      fresh.start = ranges[first].start;
    } else {
      parts[count] = ranges[first];
      parts[count++].end = fresh.start;
    }
  }
  parts[count++] = fresh;
  if (first < last && ranges[last - 1].end > end) {
    if (is_alike(&ranges[last - 1], &fresh)) {
      parts[count - 1].end = ranges[last - 1].end;
    } else {
      parts[count] = ranges[last - 1];
      parts[count++].start = fresh.end;
    }
  }
  if (first + count != last && last < lane->count)
    memmove(ranges + first + count, ranges + last, (lane->count - last) * sizeof *ranges);
  for (uint32_t i = 0; i < count; i++) ranges[first + i] = parts[i];
  lane->count = (uint16_t)(lane->count + count - (last - first));
  return true;
}
