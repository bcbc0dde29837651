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

static void a_vector_that_drops_a_component_goes_back(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("A request vector=A:1,B:2", "A enter vector=A:2");
    assert_verdict(run, CHECK, "fail");
    assert_finding(run, "CL001", LINES(1, 2));
    assert_int_equal(finding_of(run, "CL001")->event_count, 2);
}

static void one_thread_prints_a_locks_steps_in_order(G_GNUC_UNUSED void **state)
{
    Checked leaving = check_script("@1.001 A enter clock=6", "@1.001 A exit clock=4");
    assert_verdict(leaving, CHECK, "fail");
    assert_finding(leaving, "CL001", LINES(1, 2));
    Checked entering = check_script("A exit clock=6", "A enter clock=4");
    assert_verdict(entering, CHECK, "fail");
    Checked other_lock = check_script("A enter lock=x clock=6", "A exit lock=y clock=4");
    assert_verdict(other_lock, CHECK, "inconclusive");
    Checked after_a_receive = check_script("A receive token B clock=6", "A enter clock=4");
    assert_verdict(after_a_receive, CHECK, "inconclusive");
}

static void a_late_line_may_share_a_tick_with_a_line_that_is_no_receive(G_GNUC_UNUSED void **state)
{
    Checked late_send = check_script("A receive reply B clock=9", "A enter clock=12", "A send request B clock=9");
    assert_verdict(late_send, CHECK, "inconclusive");
    Checked late_receive = check_script("A send request B clock=9", "A enter clock=12", "A receive reply B clock=9");
    assert_verdict(late_receive, CHECK, "inconclusive");
    Checked own_tick = check_script("A receive reply B clock=8", "A enter clock=12", "A receive reply C clock=9");
    assert_verdict(own_tick, CHECK, "inconclusive");
}

static void a_late_line_does_not_excuse_the_next(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("@1.001 A exit clock=7", "@1.002 A send reply B clock=5", "@1.003 A enter clock=6");
    assert_verdict(run, CHECK, "fail");
    assert_finding(run, "CL001", LINES(1, 3));
}

static void a_clock_that_goes_back_with_the_time_may_be_another_runs(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("@5 A enter clock=6", "@2 A exit clock=4");
    assert_verdict(run, CHECK, "inconclusive");
}

static void a_clock_back_at_its_first_value_may_have_lost_a_start_line(G_GNUC_UNUSED void **state)
{
    Checked first_value = check_script("A start clock=1", "A enter clock=6", "A exit clock=1");
    assert_verdict(first_value, CHECK, "inconclusive");
    Checked higher = check_script("A start clock=1", "A enter clock=6", "A exit clock=4");
    assert_verdict(higher, CHECK, "fail");
}

static void a_crash_or_a_stop_resets_the_clock(G_GNUC_UNUSED void **state)
{
    Checked crashed = check_script("A exit clock=8", "A crash", "A enter clock=1");
    assert_verdict(crashed, CHECK, "pass");
    Checked stopped = check_script("A exit clock=8", "A stop", "A enter clock=1");
    assert_verdict(stopped, CHECK, "pass");
}

static void a_receive_logged_ahead_of_its_send_may_be_another_messages(G_GNUC_UNUSED void **state)
{
    Checked by_line = check_script("B receive request A clock=2", "A send request B clock=9");
    assert_verdict(by_line, CHECK, "inconclusive");
    Checked across_files = check_script("A send request B clock=9", "B receive request A clock=2 file=1");
    assert_verdict(across_files, CHECK, "inconclusive");
    Checked by_time = check_script("@3 A send request B clock=9", "@2 B receive request A clock=2");
    assert_verdict(by_time, CHECK, "inconclusive");
    Checked in_time = check_script("@2 B receive request A clock=2", "@1 A send request B clock=9");
    assert_verdict(in_time, CHECK, "fail");
    Checked none_in_flight =
        check_script("--ending complete", "B receive request A clock=2", "A send request B clock=9");
    assert_verdict(none_in_flight, CHECK, "fail");
}

static void a_receiver_that_passes_neither_of_two_sends_fails_in_any_pairing(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("A send request B clock=8", "A send request B clock=9",
                               "B receive request A clock=2 file=1", "B receive request A clock=3 file=1");
    assert_verdict(run, CHECK, "fail");
    assert_finding(run, "CL002", LINES(2, 4));
}

static void a_receiver_must_pass_the_stamp_and_not_only_reach_it(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("A send request B stamp=5 clock=7", "B receive request A stamp=5 clock=5");
    assert_verdict(run, CHECK, "fail");
    assert_finding(run, "CL002", LINES(1, 2));
}

#define FALLS_BEHIND "A send request B clock=9", "B receive request A clock=2"

static void a_restart_may_have_lost_the_message_that_was_paired(G_GNUC_UNUSED void **state)
{
    Checked crashed = check_script("B crash", FALLS_BEHIND);
    assert_verdict(crashed, CHECK, "inconclusive");
    Checked restarted = check_script("A start", "B start", "B start", FALLS_BEHIND);
    assert_verdict(restarted, CHECK, "inconclusive");
    Checked started = check_script("A start", "B start", FALLS_BEHIND);
    assert_verdict(started, CHECK, "fail");
}

static void the_earliest_receive_that_falls_behind_is_cited(G_GNUC_UNUSED void **state)
{
    Checked run = check_script(FALLS_BEHIND, "B send reply A clock=3", "A receive reply B clock=10",
                               "A send release B clock=11", "B receive release A clock=4");
    assert_verdict(run, CHECK, "fail");
    assert_finding(run, "CL002", LINES(1, 2));
    assert_int_equal(finding_of(run, "CL002")->event_count, 2);
}

static void catching_up_once_is_no_habit_of_printing_early(G_GNUC_UNUSED void **state)
{
    Checked run = check_script(FALLS_BEHIND, "B send reply A clock=11", "A receive reply B clock=12");
    assert_verdict(run, CHECK, "fail");
}

static void a_line_may_be_printed_up_to_a_second_late(G_GNUC_UNUSED void **state)
{
    Checked second = check_script("@1.000 A send reply B clock=5", "@2.000 A send request C clock=4");
    assert_verdict(second, CHECK, "inconclusive");
    Checked longer = check_script("@1.000 A send reply B clock=5", "@2.001 A send request C clock=4");
    assert_verdict(longer, CHECK, "fail");
}

static void a_receiver_that_passes_the_send_before_may_be_paired_one_too_late(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("A send request B clock=1", "A send request B clock=9",
                               "B receive request A clock=2 file=1", "B receive request A clock=3 file=1");
    assert_verdict(run, CHECK, "inconclusive");
    assert_finding(run, "CL002", LINES(2, 4));
}

static void a_receive_with_no_send_leaves_the_other_pairs_in_doubt(G_GNUC_UNUSED void **state)
{
    Checked run = check_script(FALLS_BEHIND, "B receive reply C clock=3", "A send reply C clock=10");
    assert_verdict(run, CHECK, "inconclusive");
}

static void a_send_printed_late_may_show_a_later_clock(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("@2 B receive request A clock=2", "@2 B send reply A", "@2 A receive reply B",
                               "@2 A send request B clock=9");
    assert_verdict(run, CHECK, "inconclusive");
    assert_finding(run, "CL002", LINES(1, 4));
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
        cmocka_unit_test(a_vector_that_drops_a_component_goes_back),
        cmocka_unit_test(one_thread_prints_a_locks_steps_in_order),
        cmocka_unit_test(a_late_line_may_share_a_tick_with_a_line_that_is_no_receive),
        cmocka_unit_test(a_late_line_does_not_excuse_the_next),
        cmocka_unit_test(a_clock_that_goes_back_with_the_time_may_be_another_runs),
        cmocka_unit_test(a_clock_back_at_its_first_value_may_have_lost_a_start_line),
        cmocka_unit_test(a_crash_or_a_stop_resets_the_clock),
        cmocka_unit_test(a_receive_logged_ahead_of_its_send_may_be_another_messages),
        cmocka_unit_test(a_receiver_that_passes_neither_of_two_sends_fails_in_any_pairing),
        cmocka_unit_test(a_receiver_must_pass_the_stamp_and_not_only_reach_it),
        cmocka_unit_test(a_restart_may_have_lost_the_message_that_was_paired),
        cmocka_unit_test(the_earliest_receive_that_falls_behind_is_cited),
        cmocka_unit_test(catching_up_once_is_no_habit_of_printing_early),
        cmocka_unit_test(a_line_may_be_printed_up_to_a_second_late),
        cmocka_unit_test(a_receiver_that_passes_the_send_before_may_be_paired_one_too_late),
        cmocka_unit_test(a_receive_with_no_send_leaves_the_other_pairs_in_doubt),
        cmocka_unit_test(a_send_printed_late_may_show_a_later_clock),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
