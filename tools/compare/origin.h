/* Where a trace came from, as far as its contents can say. Its name says nothing. */
#ifndef ORIGIN_H
#define ORIGIN_H

#include "driver/trace/trace.h"

enum origin { ORIGIN_RECORDED, ORIGIN_SYNTHETIC, ORIGIN_OTHER, ORIGIN_COUNT };

extern const char *const origin_names[ORIGIN_COUNT];

enum origin origin_of(struct trace *trace);

#endif
