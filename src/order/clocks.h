/* Rebuilt Lamport times and vector clocks. Checks need neither, so they are computed only when someone asks. */
#pragma once

#include "order/order.h"

/* By event, from 1. The caller frees them. */
uint32_t *lamport_times(const Order *order);

typedef struct VectorClocks VectorClocks;

/* Cheap to make: vectors are filled in as far as they are asked for, and stored only where one changes. */
VectorClocks *vector_clocks_new(const Order *order);
void vector_clocks_free(VectorClocks *clocks);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(VectorClocks, vector_clocks_free)

/* By process: how many of its events the event knows, itself included. Valid until the next call. */
const uint32_t *vector_clock_of(VectorClocks *clocks, uint32_t event);
bool vector_clocks_before(VectorClocks *clocks, uint32_t earlier, uint32_t later);
