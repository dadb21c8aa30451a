/* Watches one crossbar tile for cells that stick, on about one read a check and with no copy of its weights.
 *
 * C99 with integers only: no heap, no C library and no static state. All state is in the caller's workspace, which
 * holds no pointer, so it can be saved and restored as bytes. Right shifts of negative numbers must be arithmetic. */
#ifndef FEWREAD_WATCH_H
#define FEWREAD_WATCH_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum {
  FRW_UNIT = 1024,           /* the output for the largest weight and a drive of 1 */
  FRW_MOST_OUTPUT = 1 << 18, /* outputs must lie within plus and minus this */
  FRW_MOST_ROWS = 4096,
  FRW_MOST_COLS = 1024,
  FRW_PROBES = 16,
  FRW_MOST_REPORTS = 64,      /* of one check; further faults are reported at the next */
  FRW_MOST_EXTRA_READS = 448, /* of one check, beyond its pace */
  FRW_ZERO_PROBE = -1
};

/* Values are in the unit of the outputs. */
typedef struct {
  int32_t rows, cols;          /* outputs and inputs */
  int32_t low_rail, high_rail; /* the least and the greatest weight at which a cell sticks; it may also stick at 0 */
  int32_t step;                /* of the converters; 0 for none */
  int32_t on_rails;            /* 0 where a stuck device moves its cell only part of the way, as one of several does */
  int32_t pace;                /* the reads of a quiet check, 1 to FRW_PROBES */
} frw_config;

/* Applies a probe forward, and returns its `rows` outputs, or null to give up. frw_drive gives the probe's entries. */
typedef const int32_t* (*frw_read)(void* context, int32_t probe);

typedef enum {
  FRW_STUCK,   /* a new fault */
  FRW_REVISED, /* add this to the deviation of a cell that was reported before */
  FRW_ROW      /* the row has changed in a way that no few cells explain; it is learned anew */
} frw_kind;

typedef struct {
  int32_t kind, row, col;
  int32_t deviation; /* how far the cell has moved */
  int32_t value;     /* what it holds now; only for FRW_STUCK */
  int32_t stored;    /* the deviation as it went into the stored outputs, for frw_restored */
} frw_report;

/* -1, 0 or 1. Probes below FRW_PROBES drive every input, and FRW_PROBES + j drives input j alone. */
int32_t frw_drive(int32_t probe, int32_t input);

/* Of the workspace, which must be aligned for an int32_t. 0 for a configuration that is out of range. */
uint32_t frw_bytes(const frw_config* config);
/* Reads the tile 147 times, and takes it as healthy. Returns 0, or -1 if the configuration or a read failed. */
int32_t frw_set_up(void* workspace, const frw_config* config, frw_read read, void* context);
/* One check. Returns the number of reports, for which there must be room for FRW_MOST_REPORTS. After a read has failed
 * it takes no more, and what it has reported still holds. */
int32_t frw_check(void* workspace, frw_read read, void* context, frw_report* reports);

/* The reported cell holds its old weight again, as after a spare has replaced it. */
void frw_restored(void* workspace, const frw_report* report);
/* The cell was written, so its changes are no new fault. */
void frw_expect(void* workspace, int32_t row, int32_t col);
/* The whole row was written. It is not watched until it has been learned again, in about 100 reads. */
void frw_relearn(void* workspace, int32_t row);

/* Of one dense read's output. */
int32_t frw_noise(const void* workspace);
/* The arithmetic operations of the latest set-up or check. */
uint32_t frw_operations(const void* workspace);
/* The reads of the latest check that were too unlike the stored outputs to be used. */
uint32_t frw_spoilt_reads(const void* workspace);

#ifdef __cplusplus
}
#endif
#endif
