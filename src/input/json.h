/* A C interface to simdjson. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct JsonParser JsonParser;
typedef void JsonMemberFunction(void *data, const char *key, size_t key_length, const char *value, size_t value_length);

JsonParser *json_parser_new(void);
void json_parser_free(JsonParser *parser);

/* Calls `member` for each member of an object, or each item of an array with an empty key. Strings come unescaped,
 * null as "", and all else as written; they last until the parser's next use, and no longer than the text. False if the
 * text is anything else. */
bool json_members(JsonParser *parser, const char *text, size_t length, JsonMemberFunction *member, void *data);

/* Several times as fast as GLib's test. Unlike that, it allows a NUL. */
bool is_valid_utf8(const char *text, size_t length);

#ifdef __cplusplus
}
#endif
