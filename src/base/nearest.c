#include "base/nearest.h"

enum {
    LONGEST_WORD = 40,
    MOST_LISTED = 12,
};

/* Insertions, deletions, changes and swaps of neighbours, ignoring case. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t a_length = strnlen(a, LONGEST_WORD), b_length = strnlen(b, LONGEST_WORD);
    size_t cost[LONGEST_WORD + 1][LONGEST_WORD + 1] = {0};
    for (size_t i = 0; i <= a_length; i++) {
        for (size_t j = 0; j <= b_length; j++) {
            if (!i || !j) {
                cost[i][j] = i + j;
                continue;
            }
            size_t change = cost[i - 1][j - 1] + (g_ascii_tolower(a[i - 1]) != g_ascii_tolower(b[j - 1]));
            cost[i][j] = MIN(change, MIN(cost[i - 1][j], cost[i][j - 1]) + 1);
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = MIN(cost[i][j], cost[i - 2][j - 2] + 1);
        }
    }
    return cost[a_length][b_length];
}

const char *nearest_word(const char *word, const char *const *choices)
{
    const char *nearest = NULL;
    size_t least = strlen(word) / 4 + 2;
    for (const char *const *choice = choices; *choice; choice++) {
        size_t distance = edit_distance(word, *choice);
        if (distance < least) {
            least = distance;
            nearest = *choice;
        }
    }
    for (; !nearest && *choices; choices++)
        if (strlen(word) > 2 && strstr(*choices, word))
            nearest = *choices;
    return nearest;
}

bool error_unknown(GError **error, const char *what, const char *word, const char *const *choices)
{
    const char *nearest = nearest_word(word, choices);
    if (nearest)
        return error_set(error, "unknown %s '%s'; did you mean '%s'?", what, word, nearest);
    if (g_strv_length((char **)choices) > MOST_LISTED)
        return error_set(error, "unknown %s '%s'", what, word);
    g_autofree char *all = g_strjoinv(", ", (char **)choices);
    return error_set(error, "unknown %s '%s'; choose from %s", what, word, all);
}
