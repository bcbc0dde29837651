#include "tests/support/script.h"

#define CHECK "clocks"

static void clocks_that_rise_pass(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("A request clock=1", "A send request B clock=1", "B receive request A clock=2",
                               "B send reply A clock=3", "A receive reply B clock=4", "A enter clock=4");
    assert_verdict(run, CHECK, "pass");
    Checked none = check_script("A enter", "A exit");
    assert_verdict(none, CHECK, "skipped");
}

static void a_clock_that_goes_back_fails_once(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("A enter clock=7", "A exit clock=8", "A enter clock=2", "A exit clock=3",
                               "A enter clock=1", "A exit clock=2");
    assert_verdict(run, CHECK, "fail");
    assert_finding(run, "CL001", LINES(2, 3));
    assert_int_equal(result_of(run, CHECK)->count, 1);
}

static void a_restart_resets_the_clock(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("A enter clock=7", "A exit clock=8", "A start", "A enter clock=1");
    assert_verdict(run, CHECK, "pass");
    Checked lost = check_script("A start", "A enter clock=1", "A exit clock=8", "A enter clock=1");
    assert_verdict(lost, CHECK, "inconclusive");
}

static void threads_may_print_slightly_out_of_order(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("@1.000 A request clock=4", "@1.001 A enter clock=6", "@1.002 A send reply B clock=5",
                               "@1.003 A exit clock=7");
    assert_verdict(run, CHECK, "inconclusive");
    Checked later = check_script("@1.000 A request clock=4", "@1.001 A enter clock=6", "@9.000 A send reply B clock=5");
    assert_verdict(later, CHECK, "fail");
}

static void two_receives_cannot_share_a_tick(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("A receive request B clock=4", "A send reply B clock=5", "A receive request C clock=4");
    assert_finding(run, "CL001", LINES(2, 3));
    assert_verdict(run, CHECK, "fail");
}

static void a_receiver_must_pass_the_sender(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("A send request B clock=9", "B receive request A clock=2", "B send reply A clock=3");
    assert_verdict(run, CHECK, "fail");
    assert_finding(run, "CL002", LINES(1, 2));
    Checked equal = check_script("A send request B clock=9", "B receive request A clock=9", "B send reply A clock=10");
    assert_verdict(equal, CHECK, "fail");
}

static void a_receive_may_be_printed_before_the_update(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("A send request B clock=9", "B receive request A clock=2", "B send reply A clock=11",
                               "A receive reply B clock=9", "A enter clock=12");
    assert_verdict(run, CHECK, "inconclusive");
    Checked once = check_script("A send request B clock=9", "B receive request A clock=10", "C send request B clock=20",
                                "B receive request C clock=11", "B send reply C clock=22");
    assert_verdict(once, CHECK, "fail");
    Checked only = check_script("A send token B clock=5", "B receive token A clock=3", "B enter clock=7");
    assert_verdict(only, CHECK, "fail");
}

static void a_send_may_print_a_later_clock_than_it_carried(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("A send request B stamp=5 clock=7", "B receive request A stamp=5 clock=6");
    assert_verdict(run, CHECK, "inconclusive");
}

static void a_lost_send_and_one_in_flight_accuse_nobody(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("@2.000 A send request B clock=9 file=1", "@1.000 B receive request A clock=2 file=2");
    assert_verdict(run, CHECK, "inconclusive");
    Checked by_id =
        check_script("@2.000 A send request B clock=9 id=m1 file=1", "@1.000 B receive request A clock=2 id=m1 file=2");
    assert_verdict(by_id, CHECK, "fail");
    Checked ragged = check_script("--ending complete", "A send token B clock=9", "B receive token A clock=2",
                                  "C receive token B clock=4");
    assert_verdict(ragged, CHECK, "inconclusive");
    Checked stamps = check_script("A send request B stamp=9 clock=9", "B receive request A stamp=1 clock=2");
    assert_verdict(stamps, CHECK, "inconclusive");
}

static void vectors_obey_the_same_rules(G_GNUC_UNUSED void **state)
{
    Checked good =
        check_script("A send token B vector=A:2", "B receive token A vector=A:2,B:1", "B enter vector=B:2,A:2");
    assert_verdict(good, CHECK, "pass");
    Checked back = check_script("B request vector=A:2,B:1", "B enter vector=B:2");
    assert_finding(back, "CL001", LINES(1, 2));
    assert_verdict(back, CHECK, "fail");
    Checked deaf = check_script("A send token B vector=A:2", "B receive token A vector=B:1", "B enter vector=B:2");
    assert_finding(deaf, "CL002", LINES(1, 2));
    assert_verdict(deaf, CHECK, "fail");
}

static void a_draft_may_have_missed_a_restart(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("drafted", "A enter clock=7", "A exit clock=8", "A enter clock=2");
    assert_verdict(run, CHECK, "inconclusive");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(clocks_that_rise_pass),
        cmocka_unit_test(a_clock_that_goes_back_fails_once),
        cmocka_unit_test(a_restart_resets_the_clock),
        cmocka_unit_test(threads_may_print_slightly_out_of_order),
        cmocka_unit_test(two_receives_cannot_share_a_tick),
        cmocka_unit_test(a_receiver_must_pass_the_sender),
        cmocka_unit_test(a_receive_may_be_printed_before_the_update),
        cmocka_unit_test(a_send_may_print_a_later_clock_than_it_carried),
        cmocka_unit_test(a_lost_send_and_one_in_flight_accuse_nobody),
        cmocka_unit_test(vectors_obey_the_same_rules),
        cmocka_unit_test(a_draft_may_have_missed_a_restart),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
