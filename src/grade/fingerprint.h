/* Recognises a run under shifted times, renamed processes, and any format or division into files. */
#pragma once

#include "order/order.h"

/* NULL if the run is so short or so regular that another could be the same by chance. */
char *fingerprint_of(const Order *order);
