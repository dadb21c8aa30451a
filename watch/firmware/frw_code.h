/* The probes. Each input's 16 signs are a word of the Reed-Muller code RM(2, 4): one of 64 quadratic forms, plus one of
 * 16 linear ones. Two words agree in at most 12 places, and those of the first 128 inputs in at most 10. A sign of each
 * input's own keeps any probe from driving all lines one way. */
#ifndef FRW_CODE_H
#define FRW_CODE_H

#include "frw_state.h"

/* Each is as far from those before it as a greedy search could find. */
static const uint16_t QUADRATIC_FORMS[FRW_MOST_COLS / 16] = {
    0x0000, 0x36A0, 0x2E48, 0x5C60, 0x9AC0, 0x42E8, 0xE428, 0x7888, 0x9060, 0xAA00, 0xDE48, 0x0CC0, 0xE8E8,
    0xC6A0, 0x7228, 0xB488, 0x50A0, 0x1248, 0x8888, 0xF660, 0x3C00, 0x6AC0, 0x4E28, 0x24E8, 0xD4E8, 0xA6C0,
    0xB848, 0xCC00, 0x1E88, 0x6060, 0x8228, 0xFAA0, 0x0AA0, 0xC0C0, 0xB2E8, 0xEE88, 0x9600, 0xD828, 0xAC60,
    0x7448, 0x9CA0, 0x0660, 0xE248, 0x7EE8, 0x5A00, 0x30C0, 0x4488, 0x2828, 0xA0A0, 0xD288, 0x18E8, 0xFCC0,
    0xCA60, 0x6600, 0x8448, 0xBE28, 0x6CA0, 0x2288, 0x56C0, 0x3A60, 0x4848, 0x8EE8, 0x1428, 0xF000};

static inline int32_t sign_of_input(int32_t input) {
  uint32_t mixed = ((uint32_t)input + 1) * 0x9E3779B1U;
  mixed = (mixed ^ mixed >> 15) * 0x85EBCA6BU;
  return mixed >> 31 ? -1 : 1;
}

static inline int32_t sign_at(int32_t probe, int32_t input) {
  const int32_t odd = (QUADRATIC_FORMS[input / 16] >> probe ^ 0x6996 >> (input & probe)) & 1;
  return odd ? -sign_of_input(input) : sign_of_input(input);
}

typedef struct {
  int32_t col;
  int32_t fit; /* the sum of the evidence times the input's signs */
} Match;

/* The `count` inputs whose words fit best, the best first, by a Walsh transform for each quadratic form. A tile with
 * fewer inputs leaves fits of 0. */
static inline void best_matches(State* state, const int32_t* evidence, Match* best, int32_t count) {
  for (int32_t n = 0; n < count; ++n) best[n].col = best[n].fit = 0;
  for (int32_t first = 0; first < state->config.cols; first += 16) {
    int32_t sums[FRW_PROBES];
    for (int32_t p = 0; p < FRW_PROBES; ++p)
      sums[p] = QUADRATIC_FORMS[first / 16] >> p & 1 ? -evidence[p] : evidence[p];
    for (int32_t span = 1; span < FRW_PROBES; span *= 2) {
      for (int32_t start = 0; start < FRW_PROBES; start += 2 * span) {
        for (int32_t p = start; p < start + span; ++p) {
          const int32_t other = sums[p + span];
          sums[p + span] = sums[p] - other;
          sums[p] += other;
        }
      }
    }
    for (int32_t k = 0; k < least(16, state->config.cols - first); ++k) {
      int32_t n = count;
      for (; n > 0 && size_of(sums[k]) > size_of(best[n - 1].fit); --n) {
        if (n < count) best[n] = best[n - 1];
      }
      if (n == count) continue;
      best[n].col = first + k;
      best[n].fit = sums[k] * sign_of_input(first + k);
    }
    state->operations += 6 * FRW_PROBES;
  }
}

#endif
