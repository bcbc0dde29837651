/* For commands that give no verdict, and so have nothing to say of a log with no events. */
#pragma once

#include "cli/command.h"

/* Reads the invocation's arguments as LOGS. It is an error if they hold no events. */
Log *open_events(Invocation *invocation, GError **error);
