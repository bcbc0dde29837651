/* An event's fields as text again, for a format's author to look at. */
#pragma once

#include "ingest/fields.h"
#include "trace/trace.h"

/* "" if the event has no such field. */
char *event_field_text(const Trace *trace, uint32_t index, Field field);
/* Such as "send process=P1 message=reply peer=P2". */
char *event_text(const Trace *trace, uint32_t event);
