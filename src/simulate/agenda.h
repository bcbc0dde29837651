/* What will happen next in a simulated run: messages on their way, and processes about to ask or to leave. */
#pragma once

#include "trace/event.h"

typedef struct Appointment {
    int64_t time;
    uint64_t number; /* set by agenda_add: of two at one time, the first made is the first kept */
    uint8_t kind;    /* EVENT_RECEIVE, EVENT_REQUEST or EVENT_EXIT */
    uint8_t message;
    uint32_t process;
    /* The message. */
    uint32_t sender, origin, send, request;
    int64_t stamp, clock;
    uint64_t id;
} Appointment;

/* A binary heap; a zeroed one is empty. GSequence would cost an allocation for each message. */
typedef struct Agenda {
    Appointment *items;
    size_t count, capacity;
    uint64_t made;
} Agenda;

void agenda_add(Agenda *agenda, Appointment appointment);
/* Removes the earliest. False if there is none. */
bool agenda_next(Agenda *agenda, Appointment *appointment);
void agenda_clear(Agenda *agenda);
