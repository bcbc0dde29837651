/* Whether a gap in the log could explain a breach. Most rules rest on the absence of a line, such as "no reply had been
 * received". One process's log cannot prove an absence, but the log at the other end of the channel can bear it out:
 * every message sent on it is accounted for, or was sent after the breach. */
#pragma once

#include "checkers/replay/player.h"

typedef struct Gaps Gaps;

/* For a player that has run. Costs a pass over the trace. */
Gaps *gaps_new(const Player *player);
void gaps_free(Gaps *gaps);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Gaps, gaps_free)

Doubt gaps_explain(Gaps *gaps, const Breach *breach);

/* Whether the logs show that every reply and yield between the two is accounted for, to the end. */
bool gaps_rule_out(Gaps *gaps, const Node *one, const Node *other);
