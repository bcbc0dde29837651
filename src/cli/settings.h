/* Options from a locktrace.yaml beside the logs. */
#pragma once

#include "trace/options.h"

#define SETTINGS_NAME "locktrace.yaml"

typedef struct Settings {
    char *path; /* NULL if there is no file */
    Options *options;
} Settings;

/* `chosen` is the value of --settings: a path, "none", or NULL to look beside the logs. */
bool settings_load(Settings *settings, const char *chosen, const char *const *logs, GError **error);
void settings_clear(Settings *settings);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Settings, settings_clear)
