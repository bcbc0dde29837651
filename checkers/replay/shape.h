/* What a run's channels show of its algorithm and its size, without a look at its events. */
#pragma once

#include "checkers/protocols/protocol.h"
#include "checkers/replay.h"

Shape shape_of(const Order *order);

Bounds bounds_of(const Order *order, const Shape *shape, const Protocol *protocol);
