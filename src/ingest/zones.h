/* Which zone each process's local times are in. */
#pragma once

#include "base/base.h"

/* Starts zeroed, with every process in UTC. */
typedef struct Zones {
    GTimeZone *usual;       /* or NULL */
    GHashTable *by_process; /* or NULL */
} Zones;

/* Takes settings of the form [PROCESS=]ZONE, which win over those taken before. */
bool zones_add(Zones *zones, const GPtrArray *settings, GError **error);
/* NULL for UTC. */
GTimeZone *zones_find(const Zones *zones, const char *process);
void zones_clear(Zones *zones);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Zones, zones_clear)
