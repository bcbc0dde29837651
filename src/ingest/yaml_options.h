/* Options as a YAML file writes them. */
#pragma once

#include "input/yaml.h"
#include "trace/options.h"

/* A key as it is spelled in tables: max_wait is max-wait. */
char *yaml_key_name(const Yaml *key);

/* Sets the option that the key names. A file that the value names is found from the YAML file's folder, wherever
 * locktrace runs. `other_keys`, a list that ends with NULL, is what else a mistyped key may have meant. */
bool options_set_from_yaml(Options *options, const Yaml *key, const Yaml *value, const char *const *other_keys,
                           GError **error);
