/* The SQL functions happens_before, vector_clock and time_of. */
#pragma once

#include "checkers/analysis.h"
#include "store/sql.h"

/* Gives the analysis that the database shows. It is asked when a function first needs it, so a query that calls none
 * loads no trace. */
typedef const Analysis *(*AnalysisSource)(void *data, GError **error);

/* The data must last as long as statements run. */
void functions_register(sqlite3 *db, AnalysisSource source, void *data);
