/* What choose.c and locks.c share. */
#pragma once

#include "draft/service/holds.h"

#define FOR_EACH_PHRASE(phrase, service)                               \
    for (Phrase **at_ = (Phrase **)(service)->phrases->pdata, *phrase; \
         at_ < (Phrase **)(service)->phrases->pdata + (service)->phrases->len && (phrase = *at_); at_++)

/* phrases.c */
bool is_used(const Phrase *phrase);
/* The columns that some phrase of this act has. */
ColumnSet columns_of(const Service *service, Act act);
/* The commonest phrase of the act that is nearest to an entry; NULL if none is used. */
const Phrase *main_phrase(const Service *service);
/* How many different values the columns have on the lines of the main phrase's act. */
unsigned count_distinct(const Service *service, ColumnSet columns);
unsigned count_closed(const Service *service);

/* locks.c: the names that pair entries with exits best. */
void choose_names(Service *service);
/* Once the holders are chosen: looks for other names of the locks, and doubts the choice if they could be right. */
void settle_locks(Service *service);
