/* Prints the test vectors. */
#include <stdio.h>

#include "test_vectors.h"

static void put(const char* text) { fputs(text, stdout); }
static void pass(int unused) { (void)unused; }

int main(void) {
  run_sessions(put, pass, pass);
  return 0;
}
