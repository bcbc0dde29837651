#include "tests/support/script.h"

#define CHECK "leases"

static void a_log_with_no_leases_is_skipped(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("@1 A enter", "@2 A exit");
    assert_verdict(run, CHECK, "skipped");
}

static void a_paused_holder_overruns_its_lease_once(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("@1.000 A enter lease=5s", "@7.000 B enter lease=5s", "@8.000 A use", "@9.000 A exit",
                               "@10.000 B exit");
    assert_verdict(run, CHECK, "fail");
    assert_finding(run, "LE001", LINES(1, 2, 3));
    assert_string_equal(finding_of(run, "LE001")->message, "A used the critical section 2 s after its lease ran out");
    assert_int_equal(result_of(run, CHECK)->count, 1);
    Checked in_time = check_script("@1.000 A enter lease=5s", "@6.000 A exit");
    assert_verdict(in_time, CHECK, "pass");
}

static void renewals_extend_a_lease_that_still_runs(G_GNUC_UNUSED void **state)
{
    Checked run =
        check_script("@1.000 A enter lease=5s", "@5.000 A renew", "@9.000 A renew lease=10s", "@18.000 A exit");
    assert_verdict(run, CHECK, "pass");
    Checked late = check_script("@1.000 A enter lease=5s", "@7.000 A renew", "@8.000 A exit");
    assert_finding(late, "LE001", LINES(1, 2));
    Checked lapsed = check_script("@1.000 A enter lease=5s", "@5.000 A renew", "@11.000 A exit");
    assert_finding(lapsed, "LE001", LINES(2, 3));
}

static void a_reentry_renews_the_lease(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("--lease 5s", "@1.000 A enter", "@5.000 A enter", "@8.000 A exit", "@9.000 A exit");
    assert_verdict(run, CHECK, "pass");
    Checked over = check_script("--lease 5s", "@1.000 A enter", "@9.000 A exit");
    assert_verdict(over, CHECK, "fail");
}

static void a_deadline_from_another_clock_gets_the_skew(G_GNUC_UNUSED void **state)
{
    Checked near = check_script("@1.000 A enter until=6", "@6.050 A exit");
    assert_verdict(near, CHECK, "inconclusive");
    Checked one_clock = check_script("--skew 0", "@1.000 A enter until=6", "@6.050 A exit");
    assert_verdict(one_clock, CHECK, "fail");
    Checked bounded = check_script("--skew 0", "@1.000 A enter until=6", "@7.000 A exit earliest=5");
    assert_verdict(bounded, CHECK, "pass");
}

static void a_lease_that_ends_before_it_begins_is_a_zone_error(G_GNUC_UNUSED void **state)
{
    Checked run =
        check_script("@10800 A enter until=480", "@10900 A exit", "@11000 B enter until=680", "@11100 B exit");
    assert_verdict(run, CHECK, "inconclusive");
    assert_finding(run, "LE007", LINES(1));
    assert_int_equal(result_of(run, CHECK)->count, 1);
}

static void acting_after_losing_the_lock_fails_once(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("@1 A enter", "@2 A lose", "@3 B enter", "@5 A use", "@6 A exit", "@9 B exit");
    assert_verdict(run, CHECK, "fail");
    assert_finding(run, "LE002", LINES(1, 2, 3, 4));
    assert_int_equal(result_of(run, CHECK)->count, 1);
    Checked asked = check_script("@1 A enter", "@2 A lose", "@3 A request", "@5 A use", "@6 A exit");
    assert_verdict(asked, CHECK, "inconclusive");
}

static void a_lock_taken_from_a_silent_holder_is_inconclusive(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("@1 A enter", "@2 A lose", "@3 B enter", "@4 B exit");
    assert_verdict(run, CHECK, "inconclusive");
    assert_finding(run, "LE006", LINES(1, 2, 3));
    Checked asks_again = check_script("@1 A enter", "@2 A lose", "@3 B enter", "@4 A request", "@4 B exit");
    assert_verdict(asks_again, CHECK, "pass");
    Checked own_log = check_script("@1 A enter file=1", "@2 A lose file=1", "@3 B enter file=2", "@4 B exit file=2");
    assert_verdict(own_log, CHECK, "pass");
    Checked alone = check_script("@1 A enter", "@2 A lose");
    assert_verdict(alone, CHECK, "pass");
    Checked by_server = check_script("--order line", "@1 A enter", "@2 A lose");
    assert_verdict(by_server, CHECK, "inconclusive");
}

static void work_inside_anothers_hold_fails(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("@1.000 A enter", "@2.000 B use", "@3.000 B use", "@4.000 A exit");
    assert_verdict(run, CHECK, "fail");
    assert_finding(run, "LE003", LINES(1, 2, 4));
    assert_int_equal(result_of(run, CHECK)->count, 1);
    Checked free_lock = check_script("@1.000 A enter", "@2.000 A exit", "@3.000 B use");
    assert_verdict(free_lock, CHECK, "inconclusive");
    Checked no_end = check_script("@1.000 A enter", "@2.000 B use");
    assert_verdict(no_end, CHECK, "inconclusive");
    Checked reader = check_script("@1.000 A enter mode=shared", "@2.000 B use", "@4.000 A exit");
    assert_verdict(reader, CHECK, "inconclusive");
}

static void a_log_may_begin_inside_a_section(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("@1.000 A use", "@2.000 A exit", "@3.000 B enter", "@4.000 B exit");
    assert_verdict(run, CHECK, "pass");
}

static void releasing_anothers_lock_fails(G_GNUC_UNUSED void **state)
{
    Checked twice = check_script("@1.000 B enter", "@2.000 B exit", "@3.000 A enter", "@4.000 B exit", "@5.000 A exit");
    assert_verdict(twice, CHECK, "fail");
    assert_finding(twice, "LE004", LINES(3, 4, 5));
    Checked first_line = check_script("@3.000 A enter", "@4.000 B exit", "@5.000 A exit");
    assert_finding(first_line, "LE004", LINES(1, 2, 3));
    Checked near = check_script("@1.000 B request", "@3.000 A enter", "@3.010 B exit", "@5.000 A exit");
    assert_verdict(near, CHECK, "inconclusive");
    Checked lost_enter = check_script("@1.000 B request", "@2.000 B exit", "@3.000 A enter", "@5.000 A exit");
    assert_no_finding(lost_enter, "LE004");
}

static void fencing_tokens_must_rise(G_GNUC_UNUSED void **state)
{
    Checked rising = check_script("@1 A enter lock=a fence=-2", "@2 A exit lock=a", "@3 B enter lock=a fence=10",
                                  "@5 A enter lock=b fence=1");
    assert_verdict(rising, CHECK, "pass");
    Checked equal = check_script("A enter fence=7", "A exit", "B enter fence=7", "B exit");
    assert_verdict(equal, CHECK, "fail");
    Checked readers = check_script("A enter fence=7 mode=shared", "B enter fence=7 mode=shared");
    assert_verdict(readers, CHECK, "pass");
}

static void a_wrapped_counter_is_one_fault(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("@1 A enter fence=2147483647", "@2 A exit", "@3 B enter fence=-2147483648", "@4 B exit",
                               "@5 A enter fence=-2147483647", "@6 A exit");
    assert_finding(run, "LE005", LINES(1, 3));
    assert_non_null(strstr(finding_of(run, "LE005")->detail, "32-bit"));
    assert_int_equal(result_of(run, CHECK)->count, 1);
}

static void tokens_fail_only_in_an_order_that_is_sure(G_GNUC_UNUSED void **state)
{
    Checked near = check_script("@1.000 A enter fence=8", "@1.010 A exit", "@1.020 B enter fence=7", "@1.030 B exit");
    assert_verdict(near, CHECK, "inconclusive");
    Checked told = check_script("A enter fence=8", "A exit", "A send token B", "B receive token A", "B enter fence=7");
    assert_verdict(told, CHECK, "fail");
}

static void one_missing_beat_may_be_a_lost_renewal(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("--lease 5s", "@0.000 A enter", "@4.000 A renew", "@10.000 A use", "@12.000 A renew");
    assert_verdict(run, CHECK, "inconclusive");
    Checked two = check_script("--lease 5s", "@0.000 A enter", "@4.000 A renew", "@10.000 A use", "@16.000 A renew");
    assert_verdict(two, CHECK, "fail");
}

static void a_loss_is_charged_to_its_own_holder(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("@1 A enter lock=a", "@2 A enter lock=a", "@3 B enter lock=b", "@4 B lose lock=b",
                               "@5 A exit lock=a", "@6 A exit lock=a", "@7 A exit lock=a");
    assert_no_finding(run, "LE002");
    Checked reentered = check_script("@1 A enter", "@2 A enter", "@3 A exit", "@4 A lose", "@5 A use");
    assert_finding(reentered, "LE002", LINES(1, 4, 5));
}

static void a_late_exit_or_a_draft_leaves_an_overrun_open(G_GNUC_UNUSED void **state)
{
    Checked late = check_script("--exit late", "@1.000 A enter lease=5s", "@7.000 A exit");
    assert_verdict(late, CHECK, "inconclusive");
    Checked drafted = check_script("drafted", "@1.000 A enter lease=5s", "@7.000 A exit");
    assert_verdict(drafted, CHECK, "inconclusive");
}

static void a_holder_that_dies_overruns_nothing(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("@1.000 A enter lease=5s", "@7.000 B enter lease=5s", "@8.000 B exit", "@9.000 A crash");
    assert_verdict(run, CHECK, "pass");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_log_with_no_leases_is_skipped),
        cmocka_unit_test(a_paused_holder_overruns_its_lease_once),
        cmocka_unit_test(renewals_extend_a_lease_that_still_runs),
        cmocka_unit_test(a_reentry_renews_the_lease),
        cmocka_unit_test(a_deadline_from_another_clock_gets_the_skew),
        cmocka_unit_test(a_lease_that_ends_before_it_begins_is_a_zone_error),
        cmocka_unit_test(acting_after_losing_the_lock_fails_once),
        cmocka_unit_test(a_lock_taken_from_a_silent_holder_is_inconclusive),
        cmocka_unit_test(work_inside_anothers_hold_fails),
        cmocka_unit_test(a_log_may_begin_inside_a_section),
        cmocka_unit_test(releasing_anothers_lock_fails),
        cmocka_unit_test(fencing_tokens_must_rise),
        cmocka_unit_test(a_wrapped_counter_is_one_fault),
        cmocka_unit_test(tokens_fail_only_in_an_order_that_is_sure),
        cmocka_unit_test(one_missing_beat_may_be_a_lost_renewal),
        cmocka_unit_test(a_loss_is_charged_to_its_own_holder),
        cmocka_unit_test(a_late_exit_or_a_draft_leaves_an_overrun_open),
        cmocka_unit_test(a_holder_that_dies_overruns_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
