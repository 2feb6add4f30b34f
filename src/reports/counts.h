/* The details of a launch's report. They refer to no other host object, and never change once
 * shared. */
#pragma once

#include "sim/observers/timing/timing.h"
#include "src/base/source.h"
#include "src/objects/program.h"

enum { HOST_NAME_BYTES = 64 };

/* A stretch of L1, the same on each of its cores. */
typedef struct host_region {
  const char *kind;           /* "pipe", "local" or "buffer" */
  char name[HOST_NAME_BYTES]; /* what a kernel calls it, or empty */
  sim_cores cores;
  uint32_t address, bytes;
  uint32_t index; /* a pipe's */
  tanto_data_format format;
  bool borrowed; /* a pipe that lies over another region */
} host_region;

typedef struct host_core_counts {
  uint32_t index;
  uint32_t l1_bytes;
  uint64_t instructions;
  uint64_t noc_bytes[SIM_NOCS][2];
  uint64_t tiles[SIM_UNITS];
} host_core_counts;

typedef struct host_counts {
  host_object object;
  const sim_arch *arch;
  uint64_t transfers;
  tanto_kernel_sizes sizes[SIM_KERNEL_KINDS];
  uint64_t bank_bytes[SIM_MAX_DRAM_BANKS][2];
  host_region *regions;
  size_t region_count;
  sim_timing *timing; /* NULL unless profiled */
  struct host_kernel_source {
    tanto_kernel_kind kind;
    host_source source;
  } * sources; /* likewise */
  size_t source_count;
  uint32_t core_count;
  host_core_counts cores[]; /* those that ran a kernel */
} host_counts;

/* Counts the launch that has just ended, and fills in its report's totals. NULL without memory. */
host_counts *host_counts_gather(sim_chip *chip, tanto_program *program);
bool host_counts_copy_sources(host_counts *counts, tanto_program *program);
/* Roughly, the host memory that they take. */
size_t host_counts_bytes(const host_counts *counts);
