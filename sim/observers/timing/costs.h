/* Every parameter of the Wormhole model. Times are in cycles, which at 1 GHz are nanoseconds.
   docs/profiling.md says where each comes from, and which are validated. */
#pragma once

/* Calls. Each includes the scalar work that sets it up: see sim/tables/pipeline.h for the rest. */
#define COST_SETUP 16
#define COST_ACCESS_SETUP 3 /* of `get` and `set`, which on a card are no calls */
#define COST_READ 19.0
#define COST_WRITE 22.5
#define COST_FIND_PAGE 19.0 /* the bank and address of an interleaved page */
#define COST_BARRIER 20.0
#define COST_PIPE_CALL 12.0
#define COST_SEMAPHORE_CALL 8.0
#define COST_DST_CALL 4.0
#define COST_COPIED_BYTE 12.0 /* of an unaligned copy: a load from L1, a store and a jump */
/* A reduction's translation chooses its way by the 64 weights of its scaler. */
#define COST_CHOOSE_REDUCTION 35.0
#define COST_READ_WEIGHT 20.0

/* The network. */
#define NOC_PACKET_BYTES 8192U
#define NOC_FLIT_BYTES 32U
#define NOC_FLIT 1.025 /* a link achieves a little under a flit a cycle */
#define NOC_HOP 9.0
#define NOC_ENTER_AND_LEAVE 10.0
#define NOC_BUFFER 16.0 /* the flits that a router keeps for each channel */
/* The packets of a kernel that can wait for their channels at once. */
#define NOC_QUEUED_WRITES 2U
#define NOC_QUEUED_READS 16U
/* The reads that a target takes in at once: at a core, no more than fill a packet. The rest wait in
   the NoC. */
#define NOC_READS_AT_CORE 16U
#define NOC_READS_AT_BANK 64U
/* A multicast first reserves its tree, there and back, unless it is linked to the one before. */
#define NOC_RESERVE 20.0
#define NOC_RESERVE_HOP 17.0

/* Memory. */
#define L1_RESPONSE_BYTES_PER_CYCLE 28.8
#define DRAM_BYTES_PER_CYCLE 22.2
#define DRAM_LATENCY 55.0
#define DRAM_BUFFER_BYTES 1024.0 /* by which a bank may be ahead of the NoC, or behind it */
#define DRAM_LEAST_ACCESS 8.5
#define DRAM_WHOLE_WRITE_BYTES 128U /* a shorter write must read, modify and write */
#define DRAM_PARTIAL_WRITE 64.0

/* Tile engines, for a tile of 2 KiB: unpacking and packing scale with its size. The SFPU's costs
 * are in sim/tables/sfpu_ops.h. */
#define TILE_BYTES 2048.0
#define TILE_UNPACK 32.0
#define TILE_PACK 45.0
#define TILE_TILIZE_UNPACK 52.0
#define TILE_UNTILIZE_UNPACK 393.0
#define TILE_UNTILIZE_PACK 47.0
#define TILE_PACK_UNTILIZE_UNPACK 38.0
#define TILE_PACK_UNTILIZE_PACK 57.0
#define TILE_TRANSPOSE_SLOT 32.0
/* What multiplies makes a pass for each step of fidelity. */
#define TILE_FPU_PASS 8.0
#define TILE_MATMUL_PASS 16.0
#define TILE_MATMUL_WAIT 18.0 /* for its operands, whatever the fidelity */

/* Inits, on each thread that has a part in them. */
#define INIT_ENGINES 200.0
#define INIT_UNIT 50.0 /* the addressing and the macro of the unpacker, the FPU or the packer */
#define INIT_FORMAT 25.0
#define INIT_SFPU 20.0
#define INIT_PACK_MASK 20.0
