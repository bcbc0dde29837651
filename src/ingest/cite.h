/* The way back from an event to its line's text, for as long as the files are as they were. */
#pragma once

#include "input/inputs.h"
#include "trace/log.h"

/* Keeps a reference to the inputs, and no file open but their spool. */
LineReader line_reader_new(Inputs *inputs);
