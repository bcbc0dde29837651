/* Our own search for a literal must agree with the C library's. */
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "input/text.h"
#include "tests/support/random_text.h"

static void a_literal_is_found_where_memmem_finds_it(G_GNUC_UNUSED void **state)
{
    static const char *const letters[] = {"a", "a", "b", "\"", "é"};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    unsigned found = 0, missed = 0;
    for (int round = 0; round < 20000; round++) {
        g_autofree char *written = random_text(random, letters, G_N_ELEMENTS(letters), 80);
        g_autofree char *literal = random_text(random, letters, G_N_ELEMENTS(letters), 6);
        size_t length = strlen(written);
        /* With no NUL after the copy, a sanitizer sees any read past its end. */
        g_autofree char *bytes = g_memdup2(written, length);
        const char *expected = length ? memmem(bytes, length, literal, strlen(literal)) : NULL;
        assert_ptr_equal(text_locate((Text){bytes, length}, literal), expected);
        ++*(expected ? &found : &missed);
    }
    assert_true(found > 5000 && missed > 2000);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_literal_is_found_where_memmem_finds_it)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
