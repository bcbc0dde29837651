/* Joins the pieces that Docker and the CRI runtimes split a long line into. */
#pragma once

#include "input/spool.h"

/* Whether a file that starts so is a container runtime's. */
bool is_container_log(Text head);
/* Replaces each container log that has pieces with a copy that has none. The files of a rotation must be adjacent and
 * oldest first, since a line may go on in the next. */
bool pieces_join(Spool *spool, GPtrArray *sources, unsigned jobs, GError **error);
