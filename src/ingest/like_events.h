/* Most lines of a large log are one event with a few common fields, and differ from an earlier line only in their
 * digits and hashes. Such a line gives the same event as that one did, with other names and numbers. So a model of
 * the event is kept with the line's parse (ingest/like_model.h), and the next such line goes straight into the trace.
 *
 * This is only a short cut. Any line may miss it, and then goes to the reader. */
#pragma once

#include "ingest/parse_cache.h"
#include "ingest/sink.h"
#include "input/lines.h"

/* Call this after sink_emit has returned true, if every line like this one would lead the reader to that same call and
 * to nothing else. `parser` is the one that got the whole line. */
void like_events_keep(Sink *sink, CachedParser parser, const Fields *fields, const Line *line);
/* Takes the next lines for as long as an event was kept for a line like each. */
void like_events_read(Sink *sink, LineBuffer *lines);
