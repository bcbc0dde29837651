#include "tests/support/protocols.h"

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

static void a_reader_and_a_writer_deadlock(G_GNUC_UNUSED void **state)
{
    Checked reader_holds =
        check_script("A enter lock=a", "B enter lock=b mode=shared", "A request lock=b", "B request lock=a");
    assert_verdict(reader_holds, CHECK, "fail");
    assert_finding(reader_holds, "SF002", LINES(1, 2, 3, 4));
    Checked reader_waits =
        check_script("A enter lock=a", "B enter lock=b", "A request lock=b", "B request lock=a mode=shared");
    assert_verdict(reader_waits, CHECK, "fail");
    assert_finding(reader_waits, "SF002", LINES(1, 2, 3, 4));
    Checked both_read = check_script("A enter lock=a", "B enter lock=b mode=shared", "A request lock=b mode=shared",
                                     "B request lock=a");
    assert_no_finding(both_read, "SF002");
}

static void a_deadlock_is_not_listed_again_as_held_locks_or_open_requests(G_GNUC_UNUSED void **state)
{
    Checked run = check_script(CROSSED);
    assert_verdict(run, CHECK, "fail");
    assert_int_equal(result_of(run, CHECK)->count, 1);
}

static void a_cycle_that_rests_on_an_unsure_line_is_inconclusive(G_GNUC_UNUSED void **state)
{
    Checked drafted = check_script("drafted", CROSSED);
    assert_verdict(drafted, CHECK, "inconclusive");
    assert_finding(drafted, "SF002", LINES(1, 2, 3, 4));
    Checked maybe = check_script("A enter lock=a", "B enter lock=b", "A request lock=b maybe=true", "B request lock=a");
    assert_verdict(maybe, CHECK, "inconclusive");
}

static void a_process_that_waits_for_two_locks_may_have_several_threads(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("@0.500 B request lock=c", CROSSED);
    assert_verdict(run, CHECK, "inconclusive");
    assert_finding(run, "SF002", LINES(2, 3, 4, 5));
    assert_int_equal(finding_of(run, "SF002")->severity, SEVERITY_WARNING);
}

static void a_cycle_in_a_log_that_shows_no_exits_may_have_lost_them(G_GNUC_UNUSED void **state)
{
    Checked never = check_script("@0.500 A enter lock=a", CROSSED);
    assert_verdict(never, CHECK, "inconclusive");
    Checked elsewhere = check_script("@0.400 C enter lock=c", "@0.500 C exit lock=c", CROSSED);
    assert_verdict(elsewhere, CHECK, "fail");
}

#define A_IN_ITS_OWN_FILE \
    "@1.000 A enter lock=a", "@2.000 A request lock=b", "@5.000 B enter lock=b file=1", "@6.000 B request lock=a file=1"

static void a_complete_run_reaches_the_end_of_every_file(G_GNUC_UNUSED void **state)
{
    Checked complete = check_script("--ending complete", A_IN_ITS_OWN_FILE);
    assert_finding(complete, "SF002", LINES(1, 2, 3, 4));
    assert_int_equal(finding_of(complete, "SF002")->severity, SEVERITY_ERROR);
    Checked unknown = check_script(A_IN_ITS_OWN_FILE);
    assert_finding(unknown, "SF002", LINES(1, 2, 3, 4));
    assert_int_equal(finding_of(unknown, "SF002")->severity, SEVERITY_WARNING);
}

static void a_cycle_that_an_abort_breaks_leaves_the_other_waiter_open(G_GNUC_UNUSED void **state)
{
    Checked run = check_script(CROSSED, "@3.500 B abort lock=a");
    assert_finding(run, "SF002", LINES(3, 4, 5));
    assert_int_equal(finding_of(run, "SF002")->severity, SEVERITY_ERROR);
    assert_finding(run, "SF001", LINES(3));
    assert_int_equal(finding_of(run, "SF001")->severity, SEVERITY_WARNING);
}

static void waiters_that_defer_each_other_in_a_draft_are_inconclusive(G_GNUC_UNUSED void **state)
{
    Checked run =
        check_script("drafted", "--algorithm ricart-agrawala", "A send request * stamp=1", "B send request * stamp=1",
                     "A receive request B stamp=1", "A defer B", "B receive request A stamp=1", "B defer A");
    assert_verdict(run, CHECK, "inconclusive");
    assert_finding(run, "SF002", LINES(1, 2));
}

static void a_wait_ends_at_a_restart_a_crash_or_an_abort(G_GNUC_UNUSED void **state)
{
    Checked restarted =
        check_script("--max-wait 5s", "@1.000 A request", "@8.000 A start", "@9.000 B enter", "@9.500 B exit");
    assert_no_finding(restarted, "SF004");
    Checked crashed = check_script("--max-wait 5s", "--ending complete", "@1.000 A request", "@2.000 A crash",
                                   "@9.000 B enter", "@9.500 B exit");
    assert_verdict(crashed, CHECK, "pass");
    Checked aborted =
        check_script("--max-wait 5s", "@1.000 A request", "@2.000 A abort", "@9.000 B enter", "@9.500 B exit");
    assert_verdict(aborted, CHECK, "pass");
}

static void a_wait_whose_entry_was_lost_has_no_known_length(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("--max-wait 2s", "@1 A request", "@9 A exit");
    assert_no_finding(run, "SF004");
}

#define OUTLIVED "--max-wait 5s", "@1.000 A request", "@8.000 B enter file=1", "@9.000 B exit file=1"

static void an_open_wait_lasts_to_the_end_of_a_complete_run(G_GNUC_UNUSED void **state)
{
    Checked complete = check_script("--ending complete", OUTLIVED);
    assert_finding(complete, "SF004", LINES(1, 3));
    assert_int_equal(finding_of(complete, "SF004")->severity, SEVERITY_ERROR);
    Checked unknown = check_script(OUTLIVED);
    assert_finding(unknown, "SF004", LINES(1, 3));
    assert_int_equal(finding_of(unknown, "SF004")->severity, SEVERITY_WARNING);
}

static void a_limit_that_an_unsure_line_passes_is_inconclusive(G_GNUC_UNUSED void **state)
{
    Checked maybe = check_script("--max-wait 2s", "@1 A request", "@9 A enter maybe=true");
    assert_verdict(maybe, CHECK, "inconclusive");
    assert_finding(maybe, "SF004", LINES(1, 2));
    Checked drafted = check_script("drafted", "--max-hold 5s", "@1.000 A enter", "@9.000 A exit");
    assert_verdict(drafted, CHECK, "inconclusive");
    assert_finding(drafted, "SF005", LINES(1, 2));
}

static void a_wait_is_too_long_if_it_is_so_even_from_the_second_request(G_GNUC_UNUSED void **state)
{
    Checked early = check_script("--max-wait 5s", "@1.000 A request", "@2.000 A request", "@9.000 A enter");
    assert_finding(early, "SF004", LINES(1, 2, 3));
    assert_int_equal(finding_of(early, "SF004")->severity, SEVERITY_ERROR);
    Checked late = check_script("--max-wait 5s", "@1.000 A request", "@8.000 A request", "@9.000 A enter");
    assert_finding(late, "SF004", LINES(1, 3));
    assert_int_equal(finding_of(late, "SF004")->severity, SEVERITY_WARNING);
}

static void a_hold_whose_exit_was_lost_has_no_known_length(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("--max-hold 5s", "@1.000 A enter", "@9.000 A enter", "@9.500 A exit");
    assert_no_finding(run, "SF005");
}

static void only_limits_of_time_need_times(G_GNUC_UNUSED void **state)
{
    Checked overtakes = check_script("--max-overtakes 0", "A request", "A enter", "A exit");
    assert_verdict(overtakes, CHECK, "pass");
    Checked waits = check_script("--max-wait 2s", "A request", "A enter", "A exit");
    assert_verdict(waits, CHECK, "inconclusive");
}

#define A_OVERTAKES_TWICE \
    "@2.100 A enter", "@2.200 A exit", "@3.000 A request", "@3.100 A enter", "@3.200 A exit", "@4.000 B enter"

static void overtakes_count_only_where_the_order_of_requests_is_sure(G_GNUC_UNUSED void **state)
{
    Checked close = check_script("--max-overtakes 1", "@1.000 B request", "@1.010 A request", A_OVERTAKES_TWICE);
    assert_verdict(close, CHECK, "inconclusive");
    assert_finding(close, "SF006", LINES(1));
    Checked drafted =
        check_script("drafted", "--max-overtakes 1", "@1.000 B request", "@2.000 A request", A_OVERTAKES_TWICE);
    assert_verdict(drafted, CHECK, "inconclusive");
    assert_finding(drafted, "SF006", LINES(1));
    Checked untimed = check_script("--max-overtakes 0", "B request", "A request", "A enter", "A exit", "B enter");
    assert_verdict(untimed, CHECK, "inconclusive");
    assert_finding(untimed, "SF006", LINES(1, 3));
}

static void messages_and_earlier_exits_do_not_show_that_a_waiter_was_served(G_GNUC_UNUSED void **state)
{
    Checked run =
        check_script("--ending complete", "A request", "A enter", "A exit", "A request", WANT(A, B), WANT(B, A));
    assert_verdict(run, CHECK, "fail");
    assert_finding(run, "SF001", LINES(4));
}

static void a_request_that_may_not_have_been_made_does_not_starve(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("--ending complete", "B enter", "B exit", "A request maybe=true");
    assert_verdict(run, CHECK, "inconclusive");
    assert_finding(run, "SF001", LINES(3));
}

static void a_cut_does_not_excuse_a_jump_under_fair(G_GNUC_UNUSED void **state)
{
    Checked jumped = check_script("--fair", "--ending cut", "@1 A request", "@3 B request", "@5 B enter", "@7 B exit");
    assert_verdict(jumped, CHECK, "inconclusive");
    assert_finding(jumped, "SF001", LINES(1, 3));
    Checked in_turn = check_script("--fair", "--ending cut", "@1 A request", "@3 B request", "@5 A enter", "@7 A exit");
    assert_verdict(in_turn, CHECK, "pass");
    assert_finding(in_turn, "SF001", LINES(2));
    assert_int_equal(finding_of(in_turn, "SF001")->severity, SEVERITY_NOTE);
}

static void a_cut_excuses_a_waiter_whose_stamp_is_not_lower(G_GNUC_UNUSED void **state)
{
    Checked equal = check_script("--algorithm ricart-agrawala", "--ending cut", "@1 A request stamp=3",
                                 "@2 B request stamp=3", "@3 B enter");
    assert_verdict(equal, CHECK, "pass");
    Checked unstamped = check_script("--algorithm ricart-agrawala", "--ending cut", "@1 A request",
                                     "@2 B request stamp=2", "@3 B enter");
    assert_verdict(unstamped, CHECK, "pass");
    Checked lamport = check_script("--algorithm lamport", "--ending cut", "@1 A request stamp=1",
                                   "@2 B request stamp=2", "@3 B enter");
    assert_verdict(lamport, CHECK, "inconclusive");
    assert_finding(lamport, "SF001", LINES(1, 3));
}

static void a_coordinator_passes_only_those_who_are_still_waiting(G_GNUC_UNUSED void **state)
{
    Checked earlier = check_script("--ending cut", "--algorithm coordinator", A_GOES_AGAIN, A_GOES_AGAIN, "B request");
    assert_verdict(earlier, CHECK, "pass");
    Checked stopped =
        check_script("--ending cut", "--algorithm coordinator", "B request", "B stop", A_GOES_AGAIN, A_GOES_AGAIN);
    assert_verdict(stopped, CHECK, "pass");
    Checked stops_later =
        check_script("--ending cut", "--algorithm coordinator", "B request", A_GOES_AGAIN, A_GOES_AGAIN, "B stop");
    assert_verdict(stops_later, CHECK, "inconclusive");
}

static void a_lock_stands_free_too_long_only_beside_a_known_hand_over(G_GNUC_UNUSED void **state)
{
    Checked run =
        check_script("--ending cut", "@1.000 A enter", "@1.200 B request", "@1.300 A exit", "@60.000 C start");
    assert_verdict(run, CHECK, "pass");
    assert_finding(run, "SF001", LINES(2));
    assert_int_equal(finding_of(run, "SF001")->severity, SEVERITY_NOTE);
}

static void an_open_request_cites_the_holder_or_the_last_exit(G_GNUC_UNUSED void **state)
{
    Checked held = check_script("A enter", "A exit", "A enter", "B request");
    assert_finding(held, "SF001", LINES(3, 4));
    assert_int_equal(finding_of(held, "SF001")->event_count, 2);
    Checked free = check_script("A enter", "A exit", "A enter", "B request", "A exit");
    assert_finding(free, "SF001", LINES(4, 5));
    assert_int_equal(finding_of(free, "SF001")->event_count, 2);
}

static void graver_findings_come_first(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("A enter", "B request");
    assert_int_equal(result_of(run, CHECK)->count, 2);
    const Finding *first = g_ptr_array_index(result_of(run, CHECK)->findings, 0);
    assert_string_equal(first->code->id, "SF001");
}

#define BRIEFLY_CROSSED                                                                                   \
    "@1.000 A enter lock=a", "@2.000 A request lock=b", "@2.050 A abort lock=b", "@1.000 B enter lock=b", \
        "@2.040 B request lock=a"

static void one_clock_shows_that_two_short_waits_met(G_GNUC_UNUSED void **state)
{
    Checked one_clock = check_script("--skew 0", BRIEFLY_CROSSED);
    assert_finding(one_clock, "SF002", LINES(1, 2, 4, 5));
    assert_int_equal(finding_of(one_clock, "SF002")->severity, SEVERITY_ERROR);
    Checked unknown = check_script(BRIEFLY_CROSSED);
    assert_finding(unknown, "SF002", LINES(1, 2, 4, 5));
    assert_int_equal(finding_of(unknown, "SF002")->severity, SEVERITY_WARNING);
}

static void a_cycle_that_ends_in_a_crash_needs_no_times(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("A enter lock=a", "A request lock=b", "B enter lock=b", "B request lock=a", "B crash");
    assert_finding(run, "SF002", LINES(1, 2, 3, 4));
    assert_int_equal(finding_of(run, "SF002")->severity, SEVERITY_ERROR);
}

static void a_wait_that_ends_in_a_restart_closes_no_cycle(G_GNUC_UNUSED void **state)
{
    Checked run = check_script(CROSSED, "@6.000 B start");
    assert_no_finding(run, "SF002");
}

static void a_file_that_runs_past_the_last_request_shows_the_cycle(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("@1.000 A enter lock=a", "@2.000 A request lock=b", "@7.000 C start",
                               "@5.000 B enter lock=b file=1", "@6.000 B request lock=a file=1");
    assert_finding(run, "SF002", LINES(1, 2, 4, 5));
    assert_int_equal(finding_of(run, "SF002")->severity, SEVERITY_ERROR);
}

static void an_open_wait_is_known_to_the_end_of_its_own_file(G_GNUC_UNUSED void **state)
{
    Checked run =
        check_script("--max-wait 5s", "@1.000 A request", "@8.000 B enter", "@8.500 B exit", "@9.000 C start file=1");
    assert_finding(run, "SF004", LINES(1, 3));
    assert_int_equal(finding_of(run, "SF004")->severity, SEVERITY_ERROR);
}

static void a_repeated_open_request_may_follow_a_lost_abort(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("--max-wait 5s", "@1.000 A request", "@8.000 A request");
    assert_finding(run, "SF004", LINES(1, 2));
    assert_int_equal(finding_of(run, "SF004")->severity, SEVERITY_WARNING);
}

static void a_hold_that_ends_in_a_stop_may_have_ended_sooner(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("--max-hold 5s", "@1.000 A enter", "@9.000 A stop");
    assert_verdict(run, CHECK, "inconclusive");
    assert_finding(run, "SF005", LINES(1, 2));
}

static void a_limit_on_holds_is_not_passed_where_none_is_seen(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("--max-hold 2s", "@1 A request", "@9 A abort");
    assert_verdict(run, CHECK, "inconclusive");
}

#define SERVED_ONCE "--ending complete", "B enter"

static void in_a_log_with_no_exits_only_the_waiters_own_later_release_casts_doubt(G_GNUC_UNUSED void **state)
{
    Checked own = check_script(SERVED_ONCE, "A request", RELEASE(A, C));
    assert_verdict(own, CHECK, "inconclusive");
    assert_finding(own, "SF001", LINES(2));
    Checked earlier = check_script(SERVED_ONCE, RELEASE(A, C), "A request");
    assert_verdict(earlier, CHECK, "fail");
    assert_finding(earlier, "SF001", LINES(4));
    Checked received = check_script(SERVED_ONCE, "A request", RELEASE(C, A));
    assert_verdict(received, CHECK, "fail");
    assert_finding(received, "SF001", LINES(2));
    Checked other_kind = check_script(SERVED_ONCE, RELEASE(C, B), "A request", WANT(A, C));
    assert_verdict(other_kind, CHECK, "fail");
    assert_finding(other_kind, "SF001", LINES(4));
}

#define QUICK_HAND_OVER "--ending cut", "@1.000 A request", "@1.100 A enter"

static void a_cut_excuses_a_waiter_that_came_late_or_stopped(G_GNUC_UNUSED void **state)
{
    Checked late = check_script(QUICK_HAND_OVER, "@1.300 A exit", "@60.000 C request");
    assert_verdict(late, CHECK, "pass");
    assert_finding(late, "SF001", LINES(4));
    assert_int_equal(finding_of(late, "SF001")->severity, SEVERITY_NOTE);
    Checked stopped =
        check_script(QUICK_HAND_OVER, "@1.200 B request", "@1.200 B stop", "@1.300 A exit", "@60.000 C start");
    assert_verdict(stopped, CHECK, "pass");
    assert_finding(stopped, "SF001", LINES(3));
    assert_int_equal(finding_of(stopped, "SF001")->severity, SEVERITY_NOTE);
    Checked long_hold = check_script(QUICK_HAND_OVER, "@1.200 B request", "@60.000 A exit");
    assert_verdict(long_hold, CHECK, "pass");
    assert_finding(long_hold, "SF001", LINES(3));
    assert_int_equal(finding_of(long_hold, "SF001")->severity, SEVERITY_NOTE);
}

static void stamps_bind_only_an_algorithm_that_serves_by_them(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("--ending cut", "@1 A request stamp=1", "@2 B request stamp=2", "@3 B enter");
    assert_verdict(run, CHECK, "pass");
    assert_finding(run, "SF001", LINES(1));
    assert_int_equal(finding_of(run, "SF001")->severity, SEVERITY_NOTE);
}

static void untimed_overtakes_are_inconclusive_however_many(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("--max-overtakes 1", "--ending cut", "B request", A_GOES_AGAIN, A_GOES_AGAIN);
    assert_verdict(run, CHECK, "inconclusive");
    assert_finding(run, "SF006", LINES(1));
}

static void a_hold_with_one_time_is_not_measured(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("--max-hold 2s", "@1 A enter", "A exit");
    assert_verdict(run, "starvation-freedom", "inconclusive");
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
        cmocka_unit_test(a_reader_and_a_writer_deadlock),
        cmocka_unit_test(a_deadlock_is_not_listed_again_as_held_locks_or_open_requests),
        cmocka_unit_test(a_cycle_that_rests_on_an_unsure_line_is_inconclusive),
        cmocka_unit_test(a_process_that_waits_for_two_locks_may_have_several_threads),
        cmocka_unit_test(a_cycle_in_a_log_that_shows_no_exits_may_have_lost_them),
        cmocka_unit_test(a_complete_run_reaches_the_end_of_every_file),
        cmocka_unit_test(a_cycle_that_an_abort_breaks_leaves_the_other_waiter_open),
        cmocka_unit_test(waiters_that_defer_each_other_in_a_draft_are_inconclusive),
        cmocka_unit_test(a_wait_ends_at_a_restart_a_crash_or_an_abort),
        cmocka_unit_test(a_wait_whose_entry_was_lost_has_no_known_length),
        cmocka_unit_test(an_open_wait_lasts_to_the_end_of_a_complete_run),
        cmocka_unit_test(a_limit_that_an_unsure_line_passes_is_inconclusive),
        cmocka_unit_test(a_wait_is_too_long_if_it_is_so_even_from_the_second_request),
        cmocka_unit_test(a_hold_whose_exit_was_lost_has_no_known_length),
        cmocka_unit_test(only_limits_of_time_need_times),
        cmocka_unit_test(overtakes_count_only_where_the_order_of_requests_is_sure),
        cmocka_unit_test(messages_and_earlier_exits_do_not_show_that_a_waiter_was_served),
        cmocka_unit_test(a_request_that_may_not_have_been_made_does_not_starve),
        cmocka_unit_test(a_cut_does_not_excuse_a_jump_under_fair),
        cmocka_unit_test(a_cut_excuses_a_waiter_whose_stamp_is_not_lower),
        cmocka_unit_test(a_coordinator_passes_only_those_who_are_still_waiting),
        cmocka_unit_test(a_lock_stands_free_too_long_only_beside_a_known_hand_over),
        cmocka_unit_test(an_open_request_cites_the_holder_or_the_last_exit),
        cmocka_unit_test(graver_findings_come_first),
        cmocka_unit_test(one_clock_shows_that_two_short_waits_met),
        cmocka_unit_test(a_cycle_that_ends_in_a_crash_needs_no_times),
        cmocka_unit_test(a_wait_that_ends_in_a_restart_closes_no_cycle),
        cmocka_unit_test(a_file_that_runs_past_the_last_request_shows_the_cycle),
        cmocka_unit_test(an_open_wait_is_known_to_the_end_of_its_own_file),
        cmocka_unit_test(a_repeated_open_request_may_follow_a_lost_abort),
        cmocka_unit_test(a_hold_that_ends_in_a_stop_may_have_ended_sooner),
        cmocka_unit_test(a_limit_on_holds_is_not_passed_where_none_is_seen),
        cmocka_unit_test(in_a_log_with_no_exits_only_the_waiters_own_later_release_casts_doubt),
        cmocka_unit_test(a_cut_excuses_a_waiter_that_came_late_or_stopped),
        cmocka_unit_test(stamps_bind_only_an_algorithm_that_serves_by_them),
        cmocka_unit_test(untimed_overtakes_are_inconclusive_however_many),
        cmocka_unit_test(a_hold_with_one_time_is_not_measured),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
