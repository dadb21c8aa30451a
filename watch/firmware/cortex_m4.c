/* Prints the test vectors on QEMU's Cortex-M4 board, with no C library. A last line gives the instructions of the
 * cheapest, the median and the costliest check of 256 x 256 cells. With -icount shift=0, a tick of its 25 MHz clock is
 * 40 instructions. */
#include <stdint.h>

#include "test_vectors.h"

#define SYSTICK ((volatile uint32_t*)0xE000E010)

static uint32_t started, ticks, counts[1000], checks;

static void semihost(uint32_t call, const void* argument) {
  register uint32_t r0 __asm__("r0") = call;
  register const void* r1 __asm__("r1") = argument;
  __asm__ volatile("bkpt 0xAB" : "+r"(r0) : "r"(r1) : "memory");
}

static void put(const char* text) { semihost(4, text); }

static void mark(int running) {
  if (!running) ticks += (started - SYSTICK[2]) & 0xFFFFFF;
  started = SYSTICK[2];
}

/* Keeps the counts in order. The first holds the set-up too. */
static void checked(int rows) {
  static int first = 1;
  uint32_t n = checks;
  if (rows == 256 && !first) {
    for (++checks; n > 0 && counts[n - 1] > 40 * ticks; --n) counts[n] = counts[n - 1];
    counts[n] = 40 * ticks;
  }
  first = rows != 256;
  ticks = 0;
}

static void put_count(uint32_t count) {
  const char digit[2] = {(char)('0' + count % 10), 0};
  count >= 10 ? put_count(count / 10) : put(" ");
  put(digit);
}

void reset(void) {
  SYSTICK[1] = 0xFFFFFF;
  SYSTICK[0] = 5;
  run_sessions(put, mark, checked);
  put("instructions");
  put_count(counts[0]), put_count(counts[checks / 2]), put_count(counts[checks - 1]);
  put("\n");
  semihost(0x18, (const void*)0x20026);
}

/* The first stack pointer, and where to start. */
__attribute__((section(".vectors"), used)) static void (*const VECTORS[2])(void) = {(void (*)(void))0x20100000, reset};
