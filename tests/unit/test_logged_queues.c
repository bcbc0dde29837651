/* Queue lines in a log with no messages. */
#include "tests/support/script.h"

#define CHECK "queue-consistency"

static void opposite_orders_of_the_same_requests_fail(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("A request", "B request", "A queue queue=A,B", "B queue queue=B,A");
    assert_verdict(run, CHECK, "fail");
    assert_finding(run, "QC003", LINES(3, 4));
    Checked alike = check_script("A request", "B request", "A queue queue=A,B", "B queue queue=A,B");
    assert_verdict(alike, CHECK, "pass");
}

static void a_name_may_stand_for_a_later_request(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("A request", "B request", "A queue queue=A,B", "A enter", "A exit", "A request",
                               "B queue queue=B,A");
    assert_verdict(run, CHECK, "skipped");
}

#define DEFERRED_LISTS "A queue queue=C,D", "B queue queue=D,C"

static void lists_of_deferred_replies_may_differ(G_GNUC_UNUSED void **state)
{
    Checked unknown = check_script(DEFERRED_LISTS);
    assert_verdict(unknown, CHECK, "inconclusive");
    Checked lamport = check_script("--algorithm lamport", DEFERRED_LISTS);
    assert_verdict(lamport, CHECK, "fail");
    Checked deferring = check_script("--algorithm ricart-agrawala", DEFERRED_LISTS);
    assert_verdict(deferring, CHECK, "skipped");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(opposite_orders_of_the_same_requests_fail),
        cmocka_unit_test(a_name_may_stand_for_a_later_request),
        cmocka_unit_test(lists_of_deferred_replies_may_differ),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
