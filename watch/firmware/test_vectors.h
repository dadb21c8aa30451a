#ifndef TEST_VECTORS_H
#define TEST_VECTORS_H

/* `mark` gets 1 as the core starts to run and 0 as it stops, and `checked` the tile's rows after each check. */
void run_sessions(void (*put)(const char*), void (*mark)(int), void (*checked)(int));

#endif
