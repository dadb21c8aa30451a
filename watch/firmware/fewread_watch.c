/* Each check applies the next of 16 probes, and subtracts that probe's stored outputs. A large fault trips its row's
 * alarm within a few checks, and all the probes are then read at once. A faint one builds up in the running means. The
 * stored outputs follow what changes more slowly still. */
#include "fewread_watch.h"

#include "frw_examine.h"

enum {
  SET_UP_SWEEPS = 8,
  LEVEL_AFTER_SET_UP = 5,
  LEVEL_WATCHED = 4, /* a row below it raises no alarm */
  LEVEL_FOLLOWS_MEANS = 13,
  LEVELS = 15,
  MEAN_SHIFT = 5, /* the running means span 2^5 sweeps */
  ALLOWANCE = 22, /* of the alarm, in sixteenths of a standard deviation, like the next three */
  MOST_RISE = 56, /* so one spoilt read cannot trip it */
  ALARM = 76,
  SUSPECT = 44,
  BURST_ROWS = 16,
  MOST_BURSTS = 4,
  MOST_SWEEPS = 3,
  CELLS_ON_ROW = 3,
  LEAST_ROWS_FOR_GAIN = 16
};

/* The sweeps over which a row's stored outputs average, at each level. It stays at a level for half as long again as
 * the step to the next, so that they lag by two thirds of their age: young devices drift fastest. */
static const uint16_t LAGS[LEVELS] = {1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 160, 256};

/* The rows that a burst sums residuals for. */
typedef struct {
  int32_t count;
  int32_t rows[BURST_ROWS];
  int32_t sums[BURST_ROWS][FRW_PROBES];
} Burst;

/* Drift changes all outputs by one gain, and in offset encoding by one shift. */
typedef struct {
  int32_t gain, mean_output, mean_base;
} Fit;

static int32_t mean_of(int64_t sum, int32_t count) { return (int32_t)sum / count; }

/* Returns 0 for a read that is nothing like the stored outputs. */
static int32_t fit_drift(const Watch* w, int32_t probe, const int32_t* outputs, Fit* fit) {
  State* state = w->state;
  int64_t sum_y = 0, sum_b = 0, products = 0, squares = 0;
  int32_t count = 0;
  for (int32_t i = 0; i < w->rows; ++i) {
    if ((w->lines[i] & LEVEL_MASK) < LEVEL_WATCHED) continue;
    const int32_t base = code_at(w, probe, i) * state->base_step;
    sum_y += outputs[i];
    sum_b += base;
    products += (int64_t)outputs[i] * base;
    squares += (int64_t)base * base;
    ++count;
  }
  fit->gain = state->gain;
  fit->mean_output = fit->mean_base = 0;
  if (count < LEAST_ROWS_FOR_GAIN) return 1;
  fit->mean_output = mean_of(sum_y, count);
  fit->mean_base = mean_of(sum_b, count);
  products -= sum_y * fit->mean_base;
  squares -= sum_b * fit->mean_base;
  /* Outputs that hardly stand out from the noise say nothing of a gain. */
  if (squares * 64 < (int64_t)state->noise * state->noise * count) return 1;
  if (products * 7 < squares || products > squares * 7) return 0;
  state->gain = fit->gain = quotient(squares, products);
  return 1;
}

static int32_t residual(const Watch* w, const Fit* fit, int32_t probe, int32_t row, int32_t output) {
  const int32_t level =
      (int32_t)(((int64_t)(output - fit->mean_output) * fit->gain + (1 << 13)) >> 14) + fit->mean_base;
  return within(level - code_at(w, probe, row) * w->state->base_step, FRW_MOST_OUTPUT / 2);
}

/* Of a change in Q16, at random. */
static int32_t rounded(int64_t change, uint32_t dice) { return (int32_t)((change + (dice & 0xFFFF)) >> 16); }

static void grow_older(const Watch* w) {
  const uint32_t sweep = w->state->turn / FRW_PROBES;
  for (int32_t i = 0; i < w->rows; ++i) {
    const int32_t level = w->lines[i] & LEVEL_MASK;
    if (level + 1 < LEVELS && sweep % (uint32_t)((LAGS[level + 1] - LAGS[level]) * 3 / 2 + (level == 0)) == 0)
      ++w->lines[i];
  }
}

/* Reads the next probe, and learns from it. Returns 0 if it could not be read or used. */
static int32_t read_next(Watch* w, Burst* burst) {
  State* state = w->state;
  const int32_t probe = (int32_t)(state->turn % FRW_PROBES);
  const int32_t* outputs = take_read(w, probe);
  Fit fit;
  if (!outputs) return 0;
  state->operations += 60 * (uint32_t)w->rows;
  if (!fit_drift(w, probe, outputs, &fit)) return ++state->spoilt, 0;
  for (int32_t n = 0; burst && n < burst->count; ++n)
    burst->sums[n][probe] += residual(w, &fit, probe, burst->rows[n], outputs[burst->rows[n]]);

  int32_t per_lag[LEVELS]; /* steps of a stored output for each unit of residual, Q24 */
  for (int32_t level = 0; level < LEVELS; ++level) per_lag[level] = (1 << 24) / (state->base_step * LAGS[level]);
  const int32_t per_mean_step = (1 << 20) / state->mean_step;
  const int32_t per_window = (1 << 16) / (int32_t)(state->turn < 448 ? 64 + state->turn : 512);
  const int32_t rounding = unstirred(state);
  int32_t sizes = 0, mean_sizes = 0, watched = 0;
  for (int32_t i = 0; i < w->rows; ++i) {
    const int32_t level = w->lines[i] & LEVEL_MASK;
    const uint32_t dice = roll(state);
    int32_t change = residual(w, &fit, probe, i, outputs[i]);
    if (level >= LEVEL_WATCHED) {
      const int32_t sd = on_row(w, state->noise, i);
      const int32_t z = size_of(change) * 16 / sd;
      const int32_t alarming = rounding > 0 ? size_of(change) * 16 / (sd + rounding) : z;
      /* A fault must not pass for noise before it is examined. */
      const int32_t rate = w->alarms[i] >= SUSPECT ? (1 << 16) / 2048 : per_window;
      const int32_t ratio = w->lines[i] >> LEVEL_BITS;
      int8_t* mean = &w->means[probe * w->rows + i];
      change = within(change, 4 * (sd + rounding));
      w->alarms[i] = (uint8_t)most(0, least(w->alarms[i] + least(alarming - ALLOWANCE, MOST_RISE), 255));
      *mean = (int8_t)within(
          *mean + rounded(((int64_t)change * per_mean_step - *mean * 65536) >> MEAN_SHIFT, dice >> 16), MOST_MEAN);
      /* The mean size of a normal value is 0.8 of its standard deviation, and z is rounded down by a half. */
      const int32_t learned = ratio + rounded((int64_t)ratio * (10 * least(z, 64) + 5 - 128) * rate >> 7, dice >> 8);
      w->lines[i] = (uint16_t)(most(128, least(learned, MOST_RATIO)) << LEVEL_BITS | level);
      sizes += size_of(change);
      mean_sizes += size_of(*mean);
      ++watched;
      /* The running mean moves them as far in the end, with less rounding. */
      if (level >= LEVEL_FOLLOWS_MEANS) change = *mean * state->mean_step / 16;
    }
    set_code(w, probe, i, code_at(w, probe, i) + rounded((int64_t)change * per_lag[level] >> 8, dice));
  }
  if (watched > 0) {
    const int32_t window = most(8, 2048 / watched);
    const int32_t noise = sizes / watched * 20 + sizes % watched * 20 / watched;
    state->noise = most(state->noise + (noise - state->noise) / window, 16 * state->base_step);
    state->spread +=
        ((int32_t)((int64_t)(mean_sizes * 320 / watched) * state->mean_step >> 8) - state->spread) / window;
  }
  if (++state->turn % FRW_PROBES == 0) grow_older(w);
  return 1;
}

static void report_row(Watch* w, int32_t row) {
  frw_report* report = &w->reports[w->reported++];
  report->kind = FRW_ROW;
  report->row = row;
  report->col = report->deviation = report->value = report->stored = 0;
  frw_relearn(w->state, row);
}

static void seek_faint_fault(Watch* w, int32_t row) {
  const State* state = w->state;
  int32_t evidence[FRW_PROBES];
  for (int32_t p = 0; p < FRW_PROBES; ++p) evidence[p] = w->means[p * w->rows + row] * state->mean_step / 16;
  /* Rounding alone leaves a step of each kind, and the spread cannot be far below what independent reads would give. */
  const int32_t floor = most(state->noise / 12, most(state->mean_step, 8 * state->base_step));
  examine(w, row, evidence, on_row(w, most(state->spread, floor), row));
}

/* Whether the row needs another sweep. */
static int32_t weigh_burst(Watch* w, int32_t row, int32_t* sums, int32_t sweeps) {
  /* 16 / sqrt(sweeps), and a little more for the stored outputs' own error, which does not average out. */
  static const int32_t shrink[MOST_SWEEPS] = {16, 12, 10};
  int32_t evidence[FRW_PROBES];
  for (int32_t p = 0; p < FRW_PROBES; ++p) evidence[p] = sums[p] / sweeps;
  const int32_t sd = on_row(w, w->state->noise, row) * shrink[sweeps - 1] / 16;
  Outcome outcome = EXPLAINED;
  for (int32_t n = 0; n < CELLS_ON_ROW && outcome == EXPLAINED; ++n) outcome = examine(w, row, evidence, sd);
  for (int32_t p = 0; p < FRW_PROBES; ++p) sums[p] = evidence[p] * sweeps;
  if (outcome == UNEXPLAINED && sweeps == MOST_SWEEPS) report_row(w, row);
  return outcome == OPEN || outcome == UNEXPLAINED;
}

/* Returns 0 if no alarm is up. */
static int32_t answer_alarms(Watch* w) {
  Burst burst;
  burst.count = 0;
  for (int32_t i = 0; i < w->rows && burst.count < BURST_ROWS; ++i) {
    if (w->alarms[i] >= ALARM) burst.rows[burst.count++] = i;
  }
  w->state->operations += (uint32_t)w->rows;
  if (burst.count == 0) return 0;
  for (int32_t i = 0; i < w->rows && burst.count < BURST_ROWS; ++i) {
    if (w->alarms[i] >= SUSPECT && w->alarms[i] < ALARM) burst.rows[burst.count++] = i;
  }
  for (int32_t n = 0; n < burst.count * FRW_PROBES; ++n) burst.sums[n / FRW_PROBES][n % FRW_PROBES] = 0;
  for (int32_t sweeps = 1; sweeps <= MOST_SWEEPS && burst.count > 0; ++sweeps) {
    for (int32_t p = 0; p < FRW_PROBES; ++p) {
      if (!read_next(w, &burst)) return 0;
    }
    int32_t open = 0;
    for (int32_t n = 0; n < burst.count; ++n) {
      const int32_t row = burst.rows[n];
      /* A row is worth another sweep only while its alarm stays up. */
      const int32_t loud = w->alarms[row] >= SUSPECT;
      w->alarms[row] = 0;
      if (!weigh_burst(w, row, burst.sums[n], sweeps) || !loud) continue;
      burst.rows[open] = row;
      for (int32_t p = 0; p < FRW_PROBES; ++p) burst.sums[open][p] = burst.sums[n][p];
      ++open;
    }
    burst.count = open;
  }
  return 1;
}

int32_t frw_check(void* workspace, frw_read read, void* context, frw_report* reports) {
  Watch w = view_of(workspace, read, context, reports);
  State* state = w.state;
  state->operations = state->spoilt = 0;
  for (int32_t n = 0; n < state->config.pace && read_next(&w, 0); ++n) {
    /* Each row has its turn once in a sweep. */
    for (int32_t i = (int32_t)(state->turn % FRW_PROBES); i < w.rows && state->turn >= 4 * FRW_PROBES;
         i += FRW_PROBES) {
      if ((w.lines[i] & LEVEL_MASK) > LEVEL_AFTER_SET_UP && w.alarms[i] < SUSPECT) seek_faint_fault(&w, i);
    }
  }
  for (int32_t n = 0; n < MOST_BURSTS && w.reported < FRW_MOST_REPORTS && answer_alarms(&w); ++n) {
  }
  return w.reported;
}

/* The standard deviation of a read of one input, from two of them, and whether the outputs have offsets. */
static int32_t measure_lone_noise(Watch* w) {
  int32_t sizes = 0;
  for (int32_t repeat = 0; repeat < 2; ++repeat) {
    const int32_t* outputs = take_read(w, FRW_PROBES);
    if (!outputs) return 0;
    for (int32_t i = 0; i < w->rows; ++i) {
      if (repeat == 1) sizes += size_of(within(outputs[i] / 4, MOST_CODE) - code_at(w, 0, i));
      set_code(w, 0, i, outputs[i] / 4);
    }
  }
  w->state->lone_noise = sizes * 7 / (2 * w->rows);
  const int32_t* idle = take_read(w, FRW_ZERO_PROBE);
  if (!idle) return 0;
  sizes = 0;
  for (int32_t i = 0; i < w->rows; ++i) sizes += size_of(idle[i]);
  w->state->offsets = sizes / w->rows > w->state->lone_noise + FRW_UNIT / 100;
  return 1;
}

int32_t frw_set_up(void* workspace, const frw_config* config, frw_read read, void* context) {
  const uint32_t bytes = frw_bytes(config);
  if (bytes == 0) return -1;
  for (uint32_t n = 0; n < bytes; ++n) ((uint8_t*)workspace)[n] = 0;
  State* state = (State*)workspace;
  for (uint32_t n = 0; n < sizeof *config; ++n) ((uint8_t*)&state->config)[n] = ((const uint8_t*)config)[n];
  state->dice = 0x2545F491U;
  state->gain = 1 << 14;
  Watch w = view_of(workspace, read, context, 0);
  if (!measure_lone_noise(&w)) return -1;
  /* A first sweep gives the range, with room for faults. The others are averaged, and their scatter is the noise. */
  int32_t largest = 0;
  int32_t sizes = 0;
  for (int32_t n = 0; n < (1 + SET_UP_SWEEPS) * FRW_PROBES; ++n) {
    const int32_t probe = n % FRW_PROBES, sweep = n / FRW_PROBES;
    const int32_t* outputs = take_read(&w, probe);
    if (!outputs) return -1;
    int32_t own = 0;
    for (int32_t i = 0; i < w.rows && sweep > 0; ++i) {
      const int32_t change = outputs[i] - code_at(&w, probe, i) * state->base_step;
      own += size_of(change);
      if (sweep > SET_UP_SWEEPS / 2) w.lines[i] += (uint16_t)least(size_of(change) / state->base_step + 1, 1000);
      set_code(&w, probe, i,
               code_at(&w, probe, i) +
                   rounded((int64_t)change * ((1 << 24) / (state->base_step * sweep)) >> 8, roll(state)));
    }
    for (int32_t i = 0; i < w.rows && sweep == 0; ++i) largest = most(largest, size_of(outputs[i]));
    state->base_step = (largest + largest / 8 + 2 * FRW_UNIT) / MOST_CODE + 1;
    sizes += sweep > SET_UP_SWEEPS / 2 ? own / w.rows : 0;
    state->operations += 5 * (uint32_t)w.rows;
  }
  state->noise = most(sizes * 20 / (SET_UP_SWEEPS / 2 * FRW_PROBES), 16 * state->base_step);
  state->mean_step = most(state->noise + 16 * unstirred(state), 224) / 28;
  int32_t usual = 0;
  for (int32_t i = 0; i < w.rows; ++i) usual += w.lines[i];
  usual /= w.rows;
  for (int32_t i = 0; i < w.rows; ++i) {
    /* A row starts as no quieter than the tile, since 64 reads may have been lucky. */
    const int32_t ratio = most(512, least(w.lines[i] * 512 / usual, MOST_RATIO));
    w.lines[i] = (uint16_t)(ratio << LEVEL_BITS | LEVEL_AFTER_SET_UP);
  }
  return 0;
}

int32_t frw_drive(int32_t probe, int32_t input) {
  return probe == FRW_ZERO_PROBE ? 0 : probe < FRW_PROBES ? sign_at(probe, input) : probe - FRW_PROBES == input;
}

uint32_t frw_bytes(const frw_config* config) {
  const int32_t fits = config->rows >= 1 && config->rows <= FRW_MOST_ROWS && config->cols >= 1 &&
                       config->cols <= FRW_MOST_COLS && config->pace >= 1 && config->pace <= FRW_PROBES &&
                       config->low_rail < config->high_rail && config->step >= 0;
  return fits ? (uint32_t)sizeof(State) + (uint32_t)config->rows * (3 + FRW_PROBES * 5 / 2) : 0;
}

void frw_restored(void* workspace, const frw_report* report) {
  const Watch w = view_of(workspace, 0, 0, 0);
  for (int32_t p = 0; p < FRW_PROBES; ++p) add_to_base(&w, p, report->row, -sign_at(p, report->col) * report->stored);
  for (int32_t n = 0; n < KNOWN_CELLS; ++n) {
    if (w.state->known[n] == tag_of(w.state, report->row, report->col)) w.state->known[n] = 0;
  }
}

void frw_expect(void* workspace, int32_t row, int32_t col) {
  State* state = (State*)workspace;
  if (!is_known(state, row, col)) state->known[state->next_known++ % KNOWN_CELLS] = tag_of(state, row, col);
}

void frw_relearn(void* workspace, int32_t row) {
  const Watch w = view_of(workspace, 0, 0, 0);
  w.lines[row] &= (uint16_t)~LEVEL_MASK;
  w.alarms[row] = 0;
  for (int32_t p = 0; p < FRW_PROBES; ++p) w.means[p * w.rows + row] = 0;
}

int32_t frw_noise(const void* workspace) {
  const State* state = (const State*)workspace;
  return (int32_t)((int64_t)state->noise * quotient(1 << 14, state->gain) >> 18);
}

uint32_t frw_operations(const void* workspace) { return ((const State*)workspace)->operations; }

uint32_t frw_spoilt_reads(const void* workspace) { return ((const State*)workspace)->spoilt; }
