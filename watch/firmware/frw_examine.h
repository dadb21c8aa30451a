/* From one row's residuals on the 16 probes to the cell that explains them. A fault of size d on input j adds d times
 * j's word. Scores are log likelihood ratios, in sixteenths of a nat. */
#ifndef FRW_EXAMINE_H
#define FRW_EXAMINE_H

#include "frw_code.h"

enum {
  NAT = 16,
  PROOF = 15 * NAT, /* with 65,536 cells, noise passes it about once in 20,000 checks */
  LEAD = 5 * NAT,   /* over the next best cell */
  MOST_FOR_RAIL = 5 * NAT,
  OFF_RAIL = -4 * NAT,
  PROOF_IF_KNOWN = 7 * NAT,
  PROMISING = 6 * NAT, /* worth another sweep of the probes */
  CROWDED = 24 * NAT,  /* left over after one cell; noise alone leaves 7.5 nats */
  CANDIDATES = 4,
  UNIT_DEVIATION = 16 /* evidence is scaled to this standard deviation */
};

typedef enum { NOTHING, OPEN, EXPLAINED, UNEXPLAINED } Outcome;

typedef struct {
  int32_t col, partner; /* a second cell that the row seems to hold; -1 for none */
  int32_t size;         /* in the scaled evidence, times FRW_PROBES */
  int32_t score;
  int32_t rail, value; /* what a read of its input alone adds to the score, and what that read gave */
} Candidate;

static inline int32_t score_of(int32_t fit) { return fit * fit / (2 * UNIT_DEVIATION * UNIT_DEVIATION); }

/* ln(a / b), for a >= b, as far as MOST_FOR_RAIL. */
static inline int32_t log_ratio(int32_t a, int32_t b) {
  int32_t score = 0;
  for (a *= 256; a >= b * 290 && score < MOST_FOR_RAIL; a -= a * 2 / 17) score += 2;
  return score;
}

/* A stuck cell lies on a rail. The read also shows how many healthy cells of its column lie there, which is the chance
 * of that being an accident. */
static inline int32_t read_alone(Watch* w, int32_t row, Candidate* own) {
  const frw_config* config = &w->state->config;
  const int32_t* outputs = w->state->offsets ? take_read(w, FRW_ZERO_PROBE) : 0;
  const int32_t offset = outputs ? outputs[row] : 0;
  if (!(outputs = take_read(w, FRW_PROBES + own->col))) return 0;
  own->value = outputs[row] - offset;
  own->rail = config->on_rails ? OFF_RAIL : 0;
  for (int32_t n = config->low_rail > 0; n < 2 && config->on_rails; ++n) {
    const int32_t rail = n == 0 ? 0 : own->size > 0 ? config->high_rail : config->low_rail;
    const int32_t tolerance = 3 * w->state->lone_noise + config->step / 2 + size_of(rail) / 8 + FRW_UNIT / 50;
    if (size_of(own->value - rail) > tolerance) continue;
    int32_t alike = 0;
    for (int32_t i = 0; i < w->rows; ++i) alike += size_of(outputs[i] - outputs[row]) <= tolerance;
    own->rail = most(own->rail, log_ratio(w->rows, alike));
    w->state->operations += 2 * (uint32_t)w->rows;
  }
  return 1;
}

/* Least squares for the candidate and the cell that best explains what it leaves. */
static inline void add_partner(State* state, const int32_t* scaled, Candidate* own) {
  int32_t rest[FRW_PROBES];
  for (int32_t p = 0; p < FRW_PROBES; ++p) rest[p] = scaled[p] - sign_at(p, own->col) * own->size / FRW_PROBES;
  Match other;
  best_matches(state, rest, &other, 1);
  int32_t overlap = 0;
  for (int32_t p = 0; p < FRW_PROBES; ++p) overlap += sign_at(p, own->col) * sign_at(p, other.col);
  const int32_t apart = 256 - overlap * overlap;
  if (apart == 0) return;
  own->partner = other.col;
  own->score += score_of(other.fit) * 256 / apart;
  own->size -= overlap * other.fit * 16 / apart;
}

static inline void add_to_base(const Watch* w, int32_t probe, int32_t row, int32_t change) {
  const int32_t step = w->state->base_step;
  set_code(w, probe, row, code_at(w, probe, row) + (change + (change < 0 ? -step : step) / 2) / step);
}

static inline int32_t is_known(const State* state, int32_t row, int32_t col) {
  for (int32_t n = 0; n < KNOWN_CELLS; ++n) {
    if (state->known[n] == tag_of(state, row, col)) return 1;
  }
  return 0;
}

/* Takes the fault into the stored outputs, and out of the running means and the evidence. */
static inline void absorb(Watch* w, frw_kind kind, int32_t row, const Candidate* own, int32_t sd, int32_t* evidence) {
  frw_report* report = &w->reports[w->reported++];
  report->kind = kind;
  report->row = row;
  report->col = own->col;
  report->stored = own->size * sd / (FRW_PROBES * UNIT_DEVIATION);
  report->deviation = (int32_t)((int64_t)report->stored * quotient(1 << 14, w->state->gain) >> 14);
  report->value = own->value;
  int32_t in_means = 0;
  for (int32_t p = 0; p < FRW_PROBES; ++p) in_means += sign_at(p, own->col) * w->means[p * w->rows + row];
  for (int32_t p = 0; p < FRW_PROBES; ++p) {
    const int32_t sign = sign_at(p, own->col);
    int8_t* mean = &w->means[p * w->rows + row];
    add_to_base(w, p, row, sign * report->stored);
    evidence[p] -= sign * report->stored;
    *mean = (int8_t)within(*mean - sign * in_means / FRW_PROBES, MOST_MEAN);
  }
  if (kind == FRW_STUCK) frw_expect(w->state, row, own->col);
  w->state->operations += 8 * FRW_PROBES;
}

/* A row that was written later, or whose converter has drifted, changes in proportion to its own outputs. */
static inline Outcome follows_gain(Watch* w, int32_t row, const int32_t* scaled, int32_t sd, int32_t score_to_beat,
                                   int32_t* evidence) {
  int32_t product = 0;
  int32_t square = 1;
  for (int32_t p = 0; p < FRW_PROBES; ++p) {
    product += scaled[p] * code_at(w, p, row);
    square += code_at(w, p, row) * code_at(w, p, row);
  }
  if ((int64_t)product * product * NAT <= (int64_t)score_to_beat * square * 2 * UNIT_DEVIATION * UNIT_DEVIATION)
    return NOTHING;
  const int32_t slope = quotient(product, (int64_t)square * 64); /* Q8 */
  /* A row that has lost half its outputs has not merely drifted. */
  if ((int64_t)size_of(slope) * sd * 2 > (int64_t)w->state->base_step * 256 * UNIT_DEVIATION) return UNEXPLAINED;
  for (int32_t p = 0; p < FRW_PROBES; ++p) {
    const int32_t change = (int32_t)((int64_t)slope * code_at(w, p, row) * sd >> 12);
    add_to_base(w, p, row, change);
    evidence[p] -= change;
    w->means[p * w->rows + row] = 0;
  }
  return EXPLAINED;
}

/* `sd` is of one entry of the evidence. What is explained is taken out of the evidence. */
static inline Outcome examine(Watch* w, int32_t row, int32_t* evidence, int32_t sd) {
  State* state = w->state;
  sd = most(sd, unstirred(state));
  /* The stored outputs are not good to better than a few percent of a large change. */
  for (int32_t p = 0; p < FRW_PROBES; ++p) sd = most(sd, size_of(evidence[p]) / 24 + 1);
  int32_t scaled[FRW_PROBES];
  int32_t whole = 0;
  for (int32_t p = 0; p < FRW_PROBES; ++p) {
    scaled[p] = evidence[p] * UNIT_DEVIATION / sd;
    whole += scaled[p] * scaled[p];
  }
  whole = whole * NAT / (2 * UNIT_DEVIATION * UNIT_DEVIATION);
  state->operations += 4 * FRW_PROBES;
  if (whole < PROOF - MOST_FOR_RAIL) return NOTHING;
  Match matches[CANDIDATES];
  best_matches(state, scaled, matches, CANDIDATES);
  const int32_t best_score = score_of(matches[0].fit);
  const int32_t crowded = whole - best_score > CROWDED;
  if (best_score < PROMISING && !crowded) return NOTHING;
  if (w->reported == FRW_MOST_REPORTS) return OPEN;
  const Outcome by_gain = follows_gain(w, row, scaled, sd, most(best_score, PROOF_IF_KNOWN), evidence);
  if (by_gain != NOTHING) return by_gain;

  Candidate all[CANDIDATES];
  int32_t top = 0;
  for (int32_t n = 0; n < CANDIDATES; ++n) {
    Candidate* own = &all[n];
    own->col = matches[n].col;
    own->size = matches[n].fit;
    own->score = score_of(own->size);
    own->partner = -1;
    own->rail = own->value = 0;
    if (own->score >= most(PROOF_IF_KNOWN, best_score - LEAD) && is_known(state, row, own->col)) {
      absorb(w, FRW_REVISED, row, own, sd, evidence);
      return EXPLAINED;
    }
    if (crowded && own->size != 0) add_partner(state, scaled, own);
    top = most(top, own->score);
  }
  /* A row whose other residuals are loud has more noise than was thought, by up to twice the variance. */
  const int32_t doubt = most(NAT * 15, least(NAT * 15 / 2 + whole - top, NAT * 30));
  const int32_t proof = (PROOF + (crowded ? PROOF * 2 / 3 : 0)) * doubt / (NAT * 15);
  const int32_t fits = whole - top <= CROWDED;
  if (top + (state->config.on_rails ? MOST_FOR_RAIL : 0) < proof) return OPEN;

  const Candidate* best = 0;
  for (int32_t n = 0; n < CANDIDATES; ++n) {
    Candidate* own = &all[n];
    const int32_t to_reach = best && best->score >= proof ? best->score - LEAD : proof;
    const int32_t in_reach = own->size != 0 && (!fits || own->score + MOST_FOR_RAIL >= to_reach);
    if (in_reach && (state->config.on_rails || own->score == top) && !read_alone(w, row, own)) return OPEN;
    /* Where even two cells do not explain the row, only a rail can name one. */
    own->score = fits ? own->score + own->rail : own->rail >= 3 * NAT ? proof + score_of(own->size) : 0;
    if (!best || own->score > best->score) best = own;
  }
  if (best->score < proof) return fits ? OPEN : UNEXPLAINED;
  for (int32_t n = 0; n < CANDIDATES && fits; ++n) {
    if (&all[n] != best && all[n].col != best->partner && all[n].size != 0 && all[n].score + LEAD > best->score)
      return OPEN;
  }
  absorb(w, is_known(state, row, best->col) ? FRW_REVISED : FRW_STUCK, row, best, sd, evidence);
  return EXPLAINED;
}

#endif
