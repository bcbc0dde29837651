#include "tests/support/script.h"

#define CHECK "starvation-freedom"

#define B_LEFT_WAITING "@1.000 A request", "@1.100 A enter", "@1.200 B request", "@1.300 A exit"

static void served_and_closed_requests_pass(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("--ending complete", "A request", "A enter", "B request", "C request", "B abort",
                               "C crash", "A exit");
    assert_verdict(run, CHECK, "pass");
    Checked none = check_script("A enter", "A exit");
    assert_verdict(none, CHECK, "skipped");
}

static void an_open_request_depends_on_the_ending(G_GNUC_UNUSED void **state)
{
    Checked complete = check_script("--ending complete", B_LEFT_WAITING);
    assert_verdict(complete, CHECK, "fail");
    assert_finding(complete, "SF001", LINES(3));
    Checked unknown = check_script(B_LEFT_WAITING);
    assert_verdict(unknown, CHECK, "inconclusive");
    Checked cut = check_script("--ending cut", B_LEFT_WAITING);
    assert_verdict(cut, CHECK, "pass");
    assert_finding(cut, "SF001", LINES(3));
}

static void quitting_is_not_being_served(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("--ending complete", B_LEFT_WAITING, "@2.000 B stop");
    assert_verdict(run, CHECK, "fail");
}

static void the_waiters_of_one_lock_make_one_finding(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("--ending complete", "A request", "A enter", "B request", "C request");
    assert_int_equal(result_of(run, CHECK)->by_severity[SEVERITY_ERROR], 1);
    assert_string_equal(finding_of(run, "SF001")->message, "B and C asked for the critical section and never entered");
}

static void a_lost_enter_line_accuses_nobody(G_GNUC_UNUSED void **state)
{
    Checked exits = check_script("--ending complete", B_LEFT_WAITING, "@1.500 B exit");
    assert_verdict(exits, CHECK, "pass");
    Checked releases = check_script("--ending complete", "A request", "A enter", "B request", "B send release A");
    assert_verdict(releases, CHECK, "inconclusive");
    Checked never = check_script("--ending complete", "A request", "B request");
    assert_verdict(never, CHECK, "inconclusive");
    Checked no_exits = check_script("--ending complete", "A enter", "B request", "C enter");
    assert_verdict(no_exits, CHECK, "inconclusive");
    Checked unseen = check_script("--ending complete", "A request", "B receive release A");
    assert_verdict(unseen, CHECK, "inconclusive");
    Checked drafted = check_script("--ending complete", "drafted", B_LEFT_WAITING);
    assert_verdict(drafted, CHECK, "inconclusive");
}

static void a_cut_does_not_explain_a_lock_that_stands_free(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("--ending cut", B_LEFT_WAITING, "@60.000 C start");
    assert_verdict(run, CHECK, "inconclusive");
    assert_finding(run, "SF001", LINES(3, 4));
    Checked held =
        check_script("--ending cut", "@1.000 A request", "@1.100 A enter", "@1.200 B request", "@60.000 C start");
    assert_verdict(held, CHECK, "pass");
}

#define A_GOES_AGAIN "A request", "A enter", "A exit"

static void a_cut_does_not_explain_being_passed_under_a_fair_algorithm(G_GNUC_UNUSED void **state)
{
    Checked twice = check_script("--ending cut", "--algorithm coordinator", "B request", A_GOES_AGAIN, A_GOES_AGAIN);
    assert_verdict(twice, CHECK, "inconclusive");
    Checked once = check_script("--ending cut", "--algorithm coordinator", "B request", A_GOES_AGAIN);
    assert_verdict(once, CHECK, "pass");
    Checked unfair = check_script("--ending cut", "B request", A_GOES_AGAIN, A_GOES_AGAIN);
    assert_verdict(unfair, CHECK, "pass");
}

static void a_lock_still_held_is_listed_with_its_age(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("@1 A enter lock=a", "@2 B enter lock=b", "@31 B exit lock=b");
    assert_string_equal(finding_of(run, "SF007")->message,
                        "A has not left lock a when the log ends, 30 s after it entered");
    Checked no_releases = check_script("@1 A enter", "@2 B enter");
    assert_no_finding(no_releases, "SF007");
}

#define CROSSED "@1.000 A enter lock=a", "@1.100 B enter lock=b", "@2.000 A request lock=b", "@2.500 B request lock=a"

static void a_cycle_that_nothing_breaks_is_one_failure(G_GNUC_UNUSED void **state)
{
    Checked run = check_script(CROSSED);
    assert_verdict(run, CHECK, "fail");
    assert_finding(run, "SF002", LINES(1, 2, 3, 4));
    assert_no_finding(run, "SF001");
}

static void a_cycle_that_an_abort_breaks_fails(G_GNUC_UNUSED void **state)
{
    Checked run = check_script(CROSSED, "@3.500 B abort lock=a", "@3.600 B exit lock=b", "@3.700 A enter lock=b",
                               "@3.800 A exit lock=b", "@3.900 A exit lock=a");
    assert_verdict(run, CHECK, "fail");
    assert_finding(run, "SF002", LINES(1, 2, 3, 4, 5));
    assert_non_null(strstr(finding_of(run, "SF002")->detail, "stood for 1 s"));
}

static void waits_that_never_meet_are_no_cycle(G_GNUC_UNUSED void **state)
{
    Checked apart =
        check_script("A enter lock=a", "B enter lock=b", "A request lock=b", "A abort lock=b", "B request lock=a",
                     "A exit lock=a", "B enter lock=a", "B exit lock=a", "B exit lock=b");
    assert_verdict(apart, CHECK, "pass");
    Checked readers = check_script("--ending cut", "A enter lock=a mode=shared", "B enter lock=b", "A request lock=b",
                                   "B request lock=a mode=shared");
    assert_verdict(readers, CHECK, "pass");
}

static void two_readers_that_upgrade_deadlock(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("A enter mode=shared", "B enter mode=shared", "A request", "B request");
    assert_finding(run, "SF002", LINES(1, 2, 3, 4));
}

static void a_longer_cycle_leaves_out_those_who_only_queue(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("D request lock=a", "A enter lock=a", "B enter lock=b", "C enter lock=c",
                               "A request lock=b", "B request lock=c", "C request lock=a");
    assert_string_equal(finding_of(run, "SF002")->message, "A, B and C are deadlocked, each waiting for the next");
    assert_int_equal(result_of(run, CHECK)->by_severity[SEVERITY_ERROR], 1);
}

static void a_cycle_that_a_lease_or_a_cut_explains_is_inconclusive(G_GNUC_UNUSED void **state)
{
    Checked leased = check_script("--lease 30s", CROSSED);
    assert_verdict(leased, CHECK, "inconclusive");
    Checked cut = check_script("@1.000 A enter lock=a file=1", "@2.000 A request lock=b file=1",
                               "@5.000 B enter lock=b file=2", "@6.000 B request lock=a file=2");
    assert_verdict(cut, CHECK, "inconclusive");
}

static void max_wait_counts_served_aborted_and_open_waits(G_GNUC_UNUSED void **state)
{
    Checked served = check_script("--max-wait 5s", "@1.000 A request", "@6.100 A enter");
    assert_finding(served, "SF004", LINES(1, 2));
    assert_verdict(served, CHECK, "fail");
    Checked at_limit = check_script("--max-wait 5s", "@1.000 A request", "@6.000 A enter");
    assert_verdict(at_limit, CHECK, "pass");
    Checked aborted = check_script("--max-wait 5s", "@1.000 A request", "@9.000 A abort");
    assert_verdict(aborted, CHECK, "fail");
    Checked open = check_script("--max-wait 5s", "--ending cut", "@0.000 B enter", "@1.000 A request", "@9.000 B use");
    assert_verdict(open, CHECK, "fail");
    Checked ended = check_script("--max-wait 5s", "--ending cut", "@1.000 A request file=1", "@0.000 B enter file=2",
                                 "@9.000 B use file=2");
    assert_verdict(ended, CHECK, "inconclusive");
}

static void max_hold_assumes_no_more_than_the_log_shows(G_GNUC_UNUSED void **state)
{
    Checked over = check_script("--max-hold 5s", "@1.000 A enter", "@7.000 A exit");
    assert_finding(over, "SF005", LINES(1, 2));
    assert_verdict(over, CHECK, "fail");
    Checked within = check_script("--max-hold 5s", "@1.000 A enter", "@6.000 A exit");
    assert_verdict(within, CHECK, "pass");
    Checked silent = check_script("--max-hold 5s", "@1.000 A enter", "@9.000 B start");
    assert_verdict(silent, CHECK, "inconclusive");
    Checked working = check_script("--max-hold 5s", "@1.000 A enter", "@9.000 A use");
    assert_verdict(working, CHECK, "fail");
}

static void a_limit_that_cannot_be_measured_does_not_pass(G_GNUC_UNUSED void **state)
{
    Checked untimed = check_script("--max-wait 5s", A_GOES_AGAIN);
    assert_verdict(untimed, CHECK, "inconclusive");
    Checked unasked = check_script("--max-overtakes 1", "@1 A enter", "@2 A exit");
    assert_verdict(unasked, CHECK, "inconclusive");
}

#define OVERTAKEN_TWICE                                                                                              \
    "@1.000 B request", "@2.000 A request", "@2.100 A enter", "@2.200 A exit", "@3.000 A request", "@3.100 A enter", \
        "@3.200 A exit", "@4.000 B enter", "@4.100 B exit"

static void max_overtakes_counts_later_requests_served_first(G_GNUC_UNUSED void **state)
{
    Checked over = check_script("--max-overtakes 1", OVERTAKEN_TWICE);
    assert_verdict(over, CHECK, "fail");
    assert_finding(over, "SF006", LINES(1, 2, 3, 8));
    Checked within = check_script("--max-overtakes 2", OVERTAKEN_TWICE);
    assert_verdict(within, CHECK, "pass");
    Checked skewed = check_script("--max-overtakes 1", "--skew 1.5s", OVERTAKEN_TWICE);
    assert_verdict(skewed, CHECK, "pass");
}

static void a_second_request_may_follow_a_lost_abort(G_GNUC_UNUSED void **state)
{
    Checked retried = check_script("--max-wait 5s", "@1.000 A request", "@9.000 A request", "@9.500 A enter");
    assert_verdict(retried, CHECK, "inconclusive");
    Checked polled =
        check_script("--max-wait 5s", "@1.000 A request", "@5.000 A request", "@9.000 A request", "@9.500 A enter");
    assert_verdict(polled, CHECK, "fail");
    Checked passed = check_script("--max-overtakes 0", "@1.000 A request", "@2.000 B request", "@3.000 B enter",
                                  "@4.000 B exit", "@9.000 A request", "@9.500 A enter");
    assert_verdict(passed, CHECK, "inconclusive");
}

static void a_process_that_releases_while_it_waits_was_not_blocked(G_GNUC_UNUSED void **state)
{
    Checked run = check_script(CROSSED, "@3.500 B abort lock=a", "@3.600 A exit lock=a", "@3.700 B exit lock=b",
                               "@3.800 A enter lock=b", "@3.900 A exit lock=b");
    assert_verdict(run, CHECK, "inconclusive");
}

static void a_deadlock_that_ends_in_a_stop_is_one_failure(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("--ending complete", CROSSED, "@9.000 A stop", "@9.000 B stop");
    assert_finding(run, "SF002", LINES(1, 2, 3, 4));
    assert_int_equal(result_of(run, CHECK)->count, 1);
}

#define BOTH_DEFER                                                                                                     \
    "A request stamp=1", "A send request * stamp=1", "B request stamp=1", "B send request * stamp=1",                  \
        "A receive request B stamp=1", "A defer B", "B receive request A stamp=1", "B defer A", "C receive request A", \
        "C send reply A", "A receive reply C", "C receive request B", "C send reply B", "B receive reply C"

static void waiters_that_defer_each_other_are_deadlocked(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("--algorithm ricart-agrawala", BOTH_DEFER);
    assert_verdict(run, CHECK, "fail");
    assert_finding(run, "SF002", LINES(1, 3));
    assert_no_finding(run, "SF001");
    Checked guessed = check_script(BOTH_DEFER);
    assert_verdict(guessed, CHECK, "inconclusive");
}

static void a_cycle_across_files_needs_waits_that_surely_met(G_GNUC_UNUSED void **state)
{
    Checked run =
        check_script("@1.000 A enter lock=a file=1", "@2.000 A request lock=b file=1", "@2.050 A abort lock=b file=1",
                     "@3.000 A exit lock=a file=1", "@1.000 B enter lock=b file=2", "@2.040 B request lock=a file=2",
                     "@3.100 B enter lock=a file=2");
    assert_verdict(run, CHECK, "inconclusive");
    assert_finding(run, "SF002", LINES(2, 3, 6));
}

static void one_whole_tick_past_a_limit_is_past_it(G_GNUC_UNUSED void **state)
{
    Checked over = check_script("--max-wait 2s", "@1 A request", "@4 A enter", "@5 A exit");
    assert_verdict(over, "starvation-freedom", "fail");
    Checked within = check_script("--max-wait 2.5s", "@1 A request", "@4 A enter", "@5 A exit");
    assert_verdict(within, "starvation-freedom", "inconclusive");
}

static void a_cut_does_not_excuse_serving_a_higher_stamp(G_GNUC_UNUSED void **state)
{
    Checked higher = check_script("--algorithm ricart-agrawala", "--ending cut", "@1 A request stamp=1",
                                  "@2 B request stamp=2", "@3 B enter", "@4 B exit");
    assert_verdict(higher, "starvation-freedom", "inconclusive");
    Checked lower = check_script("--algorithm ricart-agrawala", "--ending cut", "@1 A request stamp=3",
                                 "@2 B request stamp=2", "@3 B enter", "@4 B exit");
    assert_verdict(lower, "starvation-freedom", "pass");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(served_and_closed_requests_pass),
        cmocka_unit_test(an_open_request_depends_on_the_ending),
        cmocka_unit_test(quitting_is_not_being_served),
        cmocka_unit_test(the_waiters_of_one_lock_make_one_finding),
        cmocka_unit_test(a_lost_enter_line_accuses_nobody),
        cmocka_unit_test(a_cut_does_not_explain_a_lock_that_stands_free),
        cmocka_unit_test(a_cut_does_not_explain_being_passed_under_a_fair_algorithm),
        cmocka_unit_test(a_lock_still_held_is_listed_with_its_age),
        cmocka_unit_test(a_cycle_that_nothing_breaks_is_one_failure),
        cmocka_unit_test(a_cycle_that_an_abort_breaks_fails),
        cmocka_unit_test(waits_that_never_meet_are_no_cycle),
        cmocka_unit_test(two_readers_that_upgrade_deadlock),
        cmocka_unit_test(a_longer_cycle_leaves_out_those_who_only_queue),
        cmocka_unit_test(a_cycle_that_a_lease_or_a_cut_explains_is_inconclusive),
        cmocka_unit_test(max_wait_counts_served_aborted_and_open_waits),
        cmocka_unit_test(max_hold_assumes_no_more_than_the_log_shows),
        cmocka_unit_test(a_limit_that_cannot_be_measured_does_not_pass),
        cmocka_unit_test(max_overtakes_counts_later_requests_served_first),
        cmocka_unit_test(a_second_request_may_follow_a_lost_abort),
        cmocka_unit_test(a_process_that_releases_while_it_waits_was_not_blocked),
        cmocka_unit_test(a_deadlock_that_ends_in_a_stop_is_one_failure),
        cmocka_unit_test(waiters_that_defer_each_other_are_deadlocked),
        cmocka_unit_test(a_cycle_across_files_needs_waits_that_surely_met),
        cmocka_unit_test(one_whole_tick_past_a_limit_is_past_it),
        cmocka_unit_test(a_cut_does_not_excuse_serving_a_higher_stamp),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
