/* Runs the core on a small tile that is simulated in integers, and writes every read and report through `put`. The text
 * is test_vectors.txt on every machine. A port that is given the same outputs must ask for the same probes and report
 * the same.
 *
 *   read PROBE OUTPUT...     report KIND ROW COL DEVIATION VALUE     check NUMBER HASH
 *
 * HASH is half the FNV-1a of the workspace. A second session on 256 x 256 cells leaves its reads out. */
#include "test_vectors.h"

#include "fewread_watch.h"

enum { MOST_LINES = 256 };

typedef struct {
  int32_t rows, cols, noise, crowd, checks, with_reads;
  void (*put)(const char*);
  void (*mark)(int);
  void (*checked)(int);
} Session;

typedef struct {
  const Session* session;
  uint32_t dice;
  int32_t gain; /* Q16 */
  int32_t faults;
  int32_t stuck[64][3]; /* row, column and value */
  int32_t outputs[MOST_LINES];
} Tile;

static void put_line(const Session* session, const char* word, const int32_t* numbers, int32_t count, const char* end) {
  session->put(word);
  for (int32_t n = 0; n < count; ++n) {
    char text[13];
    char* first = text + 12;
    *first = 0;
    for (uint32_t size = numbers[n] < 0 ? 0U - (uint32_t)numbers[n] : (uint32_t)numbers[n]; size > 0 || !*first;
         size /= 10)
      *--first = (char)('0' + size % 10);
    if (numbers[n] < 0) *--first = '-';
    *--first = ' ';
    session->put(first);
  }
  session->put(end);
}

static uint32_t mixed(uint32_t x) {
  x = (x ^ x >> 16) * 0x7FEB352DU;
  x = (x ^ x >> 15) * 0x846CA68BU;
  return x ^ x >> 16;
}

/* Nearly normal, with a standard deviation of 148. */
static int32_t bell(uint32_t x) { return (int32_t)((x & 255) + (x >> 8 & 255) + (x >> 16 & 255) + (x >> 24)) - 510; }
static int32_t weight(int32_t row, int32_t col) { return 2 * bell(mixed((uint32_t)(row * MOST_LINES + col + 1))); }

static const int32_t* read_tile(void* context, int32_t probe) {
  Tile* tile = (Tile*)context;
  const Session* session = tile->session;
  session->mark(0);
  int32_t drives[MOST_LINES];
  for (int32_t j = 0; j < session->cols; ++j) drives[j] = frw_drive(probe, j);
  for (int32_t i = 0; i < session->rows; ++i) {
    int32_t sum = 0;
    for (int32_t j = 0; j < session->cols; ++j) sum += drives[j] * weight(i, j);
    for (int32_t f = 0; f < tile->faults; ++f)
      sum +=
          tile->stuck[f][0] == i ? drives[tile->stuck[f][1]] * (tile->stuck[f][2] - weight(i, tile->stuck[f][1])) : 0;
    const int32_t noise = bell(mixed(++tile->dice)) * (probe >= 0 && probe < FRW_PROBES ? session->noise : 20) / 148;
    tile->outputs[i] = (int32_t)((int64_t)sum * tile->gain >> 16) + noise;
  }
  if (session->with_reads)
    put_line(session, "read", &probe, 1, ""), put_line(session, "", tile->outputs, session->rows, "\n");
  session->mark(1);
  return tile->outputs;
}

static void run_session(const Session* session) {
  static int32_t workspace[3000];
  static frw_report reports[FRW_MOST_REPORTS];
  static Tile tile;
  frw_config config;
  config.rows = session->rows;
  config.cols = session->cols;
  config.low_rail = -FRW_UNIT;
  config.high_rail = FRW_UNIT;
  config.step = 0;
  config.on_rails = config.pace = 1;
  tile.session = session;
  tile.dice = 1U << 20;
  tile.gain = 1 << 16;
  tile.faults = 0;
  frw_set_up(workspace, &config, read_tile, &tile);
  for (int32_t check = 1; check <= session->checks; ++check) {
    tile.gain -= 10;
    /* One fault, then two on a row, and then a crowd. */
    for (int32_t n = check == 20 ? 1 : check == 60 ? 2 : check == 120 ? session->crowd : 0; n > 0; --n) {
      int32_t* fault = tile.stuck[tile.faults++];
      const uint32_t place = mixed((uint32_t)tile.faults * 77);
      fault[0] = check == 60 ? 5 : (int32_t)(place & 255) % session->rows;
      fault[1] = (int32_t)(place >> 8 & 255) % session->cols;
      fault[2] = place >> 31 ? FRW_UNIT : -FRW_UNIT;
      put_line(session, "# stuck", fault, 3, "\n");
    }
    session->mark(1);
    const int32_t count = frw_check(workspace, read_tile, &tile, reports);
    session->mark(0);
    session->checked(session->rows);
    for (int32_t n = 0; n < count; ++n) put_line(session, "report", &reports[n].kind, 5, "\n");
    uint32_t hash = 0x811C9DC5U;
    for (uint32_t n = 0; n < frw_bytes(&config); ++n) hash = (hash ^ ((const uint8_t*)workspace)[n]) * 0x01000193U;
    const int32_t line[2] = {check, (int32_t)(hash >> 1)};
    put_line(session, "check", line, 2, "\n");
  }
}

void run_sessions(void (*put)(const char*), void (*mark)(int), void (*checked)(int)) {
  const Session sessions[2] = {{16, 48, 140, 4, 160, 1, put, mark, checked},
                               {256, 256, 330, 61, 160, 0, put, mark, checked}};
  run_session(&sessions[0]);
  run_session(&sessions[1]);
}
