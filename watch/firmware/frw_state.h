/* The workspace's layout, and the integer arithmetic that the rest shares. Qn means a number times 2^n. */
#ifndef FRW_STATE_H
#define FRW_STATE_H

#include "fewread_watch.h"

enum { KNOWN_CELLS = 64, MOST_CODE = 2047, MOST_MEAN = 127, LEVEL_BITS = 4, LEVEL_MASK = 15, MOST_RATIO = 4095 };

/* The arrays follow it in this order: `rows` of uint16_t, `rows` of uint8_t, and three for each probe and row. */
typedef struct {
  frw_config config;
  uint32_t dice; /* xorshift, for rounding at random: an update below one step is then right in the mean */
  uint32_t turn; /* dense reads since set-up */
  uint32_t operations;
  uint32_t spoilt;
  int32_t base_step;  /* of the stored outputs */
  int32_t mean_step;  /* of the running means, Q4 */
  int32_t noise;      /* the standard deviation of a residual, Q4 */
  int32_t spread;     /* that of a running mean, Q4 */
  int32_t lone_noise; /* that of a read of one input */
  int32_t offsets;    /* 1 where outputs are far from 0 with no line driven */
  int32_t gain;       /* the stored outputs over the present ones, Q14 */
  uint32_t next_known;
  uint16_t known[KNOWN_CELLS]; /* the latest cells that were reported, as tags; 0 for none */
} State;

/* What one call works with. */
typedef struct {
  State* state;
  int32_t rows;
  uint16_t* lines;   /* the row's noise over the tile's in Q9, above LEVEL_BITS for how long it has been learned */
  uint8_t* alarms;   /* a CUSUM of the residuals' size, in sixteenths of a standard deviation */
  int8_t* means;     /* by probe and row: the running mean of the residuals */
  int8_t* base_high; /* the stored output's upper 8 bits */
  uint8_t* base_low; /* and its lower 4, two probes to a byte */
  frw_read read;
  void* context;
  int32_t reads_left;
  frw_report* reports;
  int32_t reported;
} Watch;

static inline Watch view_of(void* workspace, frw_read read, void* context, frw_report* reports) {
  Watch w;
  w.state = (State*)workspace;
  w.rows = w.state->config.rows;
  w.lines = (uint16_t*)(w.state + 1);
  w.alarms = (uint8_t*)(w.lines + w.rows);
  w.means = (int8_t*)(w.alarms + w.rows);
  w.base_high = w.means + FRW_PROBES * w.rows;
  w.base_low = (uint8_t*)(w.base_high + FRW_PROBES * w.rows);
  w.read = read;
  w.context = context;
  w.reads_left = w.state->config.pace + FRW_MOST_EXTRA_READS;
  w.reports = reports;
  w.reported = 0;
  return w;
}

static inline int32_t size_of(int32_t x) { return x < 0 ? -x : x; }
static inline int32_t least(int32_t a, int32_t b) { return a < b ? a : b; }
static inline int32_t most(int32_t a, int32_t b) { return a > b ? a : b; }
static inline int32_t within(int32_t x, int32_t limit) { return most(-limit, least(x, limit)); }

/* a / b in Q14, for b > 0 and a quotient below 8, without a 64-bit division. */
static inline int32_t quotient(int64_t a, int64_t b) {
  while (a >= 1 << 17 || a <= -(1 << 17) || b >= 1 << 30) a >>= 1, b >>= 1;
  return (int32_t)a * (1 << 14) / most((int32_t)b, 1);
}

static inline uint32_t roll(State* state) {
  state->dice ^= state->dice << 13;
  state->dice ^= state->dice >> 17;
  state->dice ^= state->dice << 5;
  return state->dice;
}

static inline int32_t code_at(const Watch* w, int32_t probe, int32_t row) {
  return w->base_high[probe * w->rows + row] * 16 + (w->base_low[probe / 2 * w->rows + row] >> probe % 2 * 4 & 15);
}

static inline void set_code(const Watch* w, int32_t probe, int32_t row, int32_t code) {
  uint8_t* low = &w->base_low[probe / 2 * w->rows + row];
  code = within(code, MOST_CODE);
  w->base_high[probe * w->rows + row] = (int8_t)(code >> 4);
  *low = (uint8_t)((*low & 0xF0 >> probe % 2 * 4) | (code & 15) << probe % 2 * 4);
}

/* A figure of the tile in Q4, as it is on this row; at least 1. */
static inline int32_t on_row(const Watch* w, int32_t figure, int32_t row) {
  return most((int32_t)((int64_t)figure * (w->lines[row] >> LEVEL_BITS) >> 13), 1);
}

/* A converter's rounding that noise does not stir stays the same until drift tips it over, so no average removes it. */
static inline int32_t unstirred(const State* state) {
  return most(0, (int32_t)((int64_t)state->config.step * state->gain >> 15) - state->noise / 20);
}

static inline uint16_t tag_of(const State* state, int32_t row, int32_t col) {
  return (uint16_t)((row * state->config.cols + col) % 0xFFFF + 1);
}

/* Null once a read has failed, or the check has taken as many as it may. */
static inline const int32_t* take_read(Watch* w, int32_t probe) {
  const int32_t* outputs = w->reads_left-- > 0 ? w->read(w->context, probe) : 0;
  if (!outputs) w->reads_left = 0;
  return outputs;
}

#endif
