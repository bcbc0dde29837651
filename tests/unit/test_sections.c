/* Where sections begin and end. */
#include "tests/support/protocols.h"

static const Sections *sections_of(const Analysis *run)
{
    return &run->runs[0].run.order->sections;
}

/* Lines, with 0 for none. */
static void assert_section(const Analysis *run, uint32_t index, uint32_t enter, uint32_t held_until, uint32_t end)
{
    assert_true(index < sections_of(run)->count);
    const Section *section = &sections_of(run)->items[index];
    assert_int_equal(section->enter + 1, enter);
    assert_int_equal(section->held_until + 1, held_until);
    assert_int_equal((uint32_t)(section->end + 1), end);
}

static void a_balanced_second_entry_is_a_reentry(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("A enter", "A enter", "A exit", "A exit");
    assert_int_equal(sections_of(run)->entries, 1);
    assert_section(run, 0, 1, 4, 4);
}

static void an_unbalanced_second_entry_means_a_lost_exit(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("A enter", "A enter", "A exit", "A use");
    assert_int_equal(sections_of(run)->entries, 2);
    assert_section(run, 0, 1, 1, 0);
    assert_section(run, 1, 2, 3, 3);
    assert_true(sections_of(run)->items[0].flags & SECTION_EXIT_LOST);
}

static void an_upgrade_is_a_section_of_its_own(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("A enter mode=shared", "A enter", "A exit", "A exit");
    assert_section(run, 0, 1, 4, 4);
    assert_section(run, 1, 2, 3, 3);
}

static void a_section_with_no_end_lasts_to_its_last_use(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("A enter", "A renew", "A use", "A crash");
    assert_section(run, 0, 1, 3, 0);
    assert_int_equal(sections_of(run)->items[0].grant, 1);
    assert_int_equal(sections_of(run)->items[0].exit, 3);
}

static void a_log_may_begin_inside_a_section(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("A use", "A exit", "A exit", "B use");
    assert_int_equal(sections_of(run)->entries, 0);
    assert_int_equal(sections_of(run)->count, 1);
    assert_section(run, 0, 1, 2, 2);
    assert_int_equal(sections_of(run)->strays->len, 2);
}

static void requests_end_in_a_section_an_abort_a_crash_or_not_at_all(G_GNUC_UNUSED void **state)
{
    Checked run =
        check_script("A request", "A enter", "B request", "B abort", "C request", "C crash", "D request", "D request");
    const GArray *waits = sections_of(run)->waits;
    assert_int_equal(sections_of(run)->items[0].request, 0);
    assert_int_equal(waits->len, 3);
    assert_memory_equal(waits->data, ((Wait[]){{2, 3}, {4, 5}, {6, NONE}}), 3 * sizeof(Wait));
}

static void a_send_close_to_the_exit_ends_the_section(G_GNUC_UNUSED void **state)
{
    Checked run =
        check_script("@1.000 A enter", "@2.000 A send token B", "@2.001 A receive request C", "@2.002 A exit");
    assert_section(run, 0, 1, 2, 2);
    assert_true(sections_of(run)->items[0].flags & SECTION_LATE_EXIT);
}

static void a_send_close_to_the_line_before_is_inside(G_GNUC_UNUSED void **state)
{
    Checked run =
        check_script("@1.000 A enter", "@1.400 A receive request B", "@1.400 A send reply B", "@1.500 A exit");
    assert_section(run, 0, 1, 4, 4);
}

static void a_send_midway_or_with_no_times_is_in_doubt(G_GNUC_UNUSED void **state)
{
    Checked midway = check_script("@1.000 A enter", "@1.600 A send token B", "@2.000 A exit");
    assert_section(midway, 0, 1, 2, 3);
    Checked untimed = check_script("A enter", "A send token B", "A exit");
    assert_section(untimed, 0, 1, 2, 3);
    Checked declared = check_script("--exit late", "A enter", "A send token B", "A exit");
    assert_section(declared, 0, 1, 2, 2);
}

static void with_no_enter_lines_the_last_reply_begins_a_section(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("A send request *", "A receive reply B", "A receive reply C", "A send release *");
    assert_section(run, 0, 3, 4, 4);
}

static void an_inferred_section_waits_for_the_release_ahead_of_it(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("A send request B", "A receive reply B", "A receive release B", "A send release B");
    assert_section(run, 0, 3, 4, 4);
    Checked cut = check_script("--algorithm lamport", "A send request B", "A receive reply B", "B send release A");
    assert_int_equal(sections_of(cut)->entries, 0);
}

static void an_inferred_section_ends_when_the_permission_is_passed_on(G_GNUC_UNUSED void **state)
{
    Checked replies = check_script("--algorithm ricart-agrawala", "A send request *", "A receive reply B",
                                   "A send reply B", "A receive reply C", "A send reply C");
    assert_int_equal(sections_of(replies)->entries, 1);
    assert_section(replies, 0, 4, 5, 5);
    Checked guessed = check_script("A send request B", "A receive reply B", "A send reply B");
    assert_section(guessed, 0, 2, 2, 3);
    Checked token = check_script("A send token B", "B receive token A", "B send token A");
    assert_int_equal(sections_of(token)->entries, 1);
    assert_section(token, 1, 2, 3, 3);
}

static void under_lamport_any_later_message_can_begin_a_section(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("--algorithm lamport", "A send request B", "A receive request B", "A send release B",
                               "A receive reply B");
    assert_section(run, 0, 2, 3, 3);
}

static void a_hand_over_well_before_the_exit_leaves_exclusion_open(G_GNUC_UNUSED void **state)
{
#define THEN_B "@4.100 B receive token A", "@6.000 B enter", "@7.000 B exit"
    Checked midway = check_script("@1.000 A enter", "@4.000 A send token B", "@5.000 A exit", THEN_B);
    assert_finding(midway, "ME008", LINES(2, 3, 5));
    Checked at_once = check_script("@3.999 A enter", "@4.000 A send token B", "@4.001 A exit", THEN_B);
    assert_verdict(at_once, "mutual-exclusion", "pass");
}

static void a_loss_ends_a_reentered_section_at_once(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("@1 A enter", "@2 A enter", "@3 A lose", "@5 A use");
    assert_finding(run, "LE002", LINES(3, 4));
    assert_int_equal(finding_of(run, "LE002")->severity, SEVERITY_ERROR);
}

static void a_loss_serves_no_request(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("A request", "A lose");
    assert_verdict(run, "starvation-freedom", "inconclusive");
    assert_finding(run, "SF001", LINES(1));
}

static void a_sent_request_is_a_request_in_a_log_with_no_request_lines(G_GNUC_UNUSED void **state)
{
    Checked waiting = check_script("A send request *");
    assert_finding(waiting, "SF001", LINES(1));
    Checked inside = check_script("A enter", "A send request B", "A exit");
    assert_no_finding(inside, "SF001");
}

static void a_tree_node_that_forwards_a_request_is_not_waiting(G_GNUC_UNUSED void **state)
{
    Checked raymond = check_script("--algorithm raymond", "--ending complete", WANT(M, H));
    assert_no_finding(raymond, "SF001");
    Checked neilsen_mizuno = check_script("--algorithm neilsen-mizuno", "--ending complete",
                                          "M send request H origin=A", "H receive request M origin=A");
    assert_no_finding(neilsen_mizuno, "SF001");
}

#define ASKS_TWO "A send request B", "A send request C", "A receive reply B", "A receive reply C"

static void a_section_is_inferred_from_the_last_reply_to_the_exit_or_loss(G_GNUC_UNUSED void **state)
{
    Checked left = check_script(ASKS_TWO, "A exit");
    assert_section(left, 0, 4, 5, 5);
    Checked lost = check_script(ASKS_TWO, "A lose");
    assert_section(lost, 0, 4, 5, 5);
}

static void a_waiter_that_aborts_or_crashes_had_no_section(G_GNUC_UNUSED void **state)
{
    Checked aborted = check_script("A send request B", "A receive reply B", "A abort");
    assert_int_equal(sections_of(aborted)->entries, 0);
    Checked crashed = check_script("A send request B", "A receive reply B", "A crash");
    assert_int_equal(sections_of(crashed)->entries, 0);
}

static void an_open_section_is_inferred_only_from_every_reply(G_GNUC_UNUSED void **state)
{
    Checked all = check_script(ASKS_TWO);
    assert_int_equal(sections_of(all)->entries, 1);
    assert_section(all, 0, 4, 4, 0);
    Checked some = check_script("A send request B", "A send request C", "A receive reply B");
    assert_int_equal(sections_of(some)->entries, 0);
}

static void a_doubled_request_needs_no_second_reply(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("A send request B", "A send request B", "B receive request A", REPLY(B, A));
    assert_int_equal(sections_of(run)->entries, 1);
}

static void a_token_is_held_from_its_receive_to_its_send(G_GNUC_UNUSED void **state)
{
    Checked passed = check_script("A receive token B", "A send ping C", "A send token C");
    assert_section(passed, 0, 1, 3, 3);
    Checked kept = check_script("A receive token B");
    assert_section(kept, 0, 1, 1, 0);
}

static void a_release_with_no_permission_is_no_section(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("--algorithm coordinator", WANT(A, C), RELEASE(A, C));
    assert_int_equal(sections_of(run)->entries, 0);
}

static void a_vote_that_is_yielded_is_not_permission(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("--algorithm maekawa", WANT(A, M), REPLY(M, A), MESSAGE(M, inquire, A, ""),
                               MESSAGE(A, yield, M, ""));
    assert_int_equal(sections_of(run)->entries, 0);
}

static void under_lamport_any_later_message_completes_the_permission(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("--algorithm lamport", ASK(A, B, 1), ASK(B, A, 2), STAMPED(A, release, B, 4));
    assert_section(run, 0, 4, 5, 5);
}

static void a_reply_does_not_end_a_section_that_a_release_ends(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("--algorithm lamport", ASK(A, B, 1), STAMPED(B, reply, A, 3), ASK(B, A, 4),
                               STAMPED(A, reply, B, 6), STAMPED(A, release, B, 7));
    assert_int_equal(sections_of(run)->entries, 1);
    assert_section(run, 0, 4, 9, 9);
}

static void an_exit_exactly_ten_times_nearer_is_late(G_GNUC_UNUSED void **state)
{
    Checked late = check_script("@1.0 A enter", "@2.0 A send token B", "@2.1 A exit");
    assert_section(late, 0, 1, 2, 2);
    Checked unsure = check_script("@1.0 A enter", "@2.0 A send token B", "@2.2 A exit");
    assert_section(unsure, 0, 1, 2, 3);
}

static void with_a_time_missing_a_late_exit_stays_unsure(G_GNUC_UNUSED void **state)
{
    Checked no_entry = check_script("A enter", "@2.000 A send token B", "@9.000 A exit");
    assert_section(no_entry, 0, 1, 2, 3);
    Checked no_exit = check_script("@1.000 A enter", "@2.000 A send token B", "A exit");
    assert_section(no_exit, 0, 1, 2, 3);
}

static void the_first_of_several_untimed_sends_may_have_ended_the_section(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("A enter", "A send reply B", "A send reply C", "A exit");
    assert_section(run, 0, 1, 2, 4);
}

static void only_an_exit_is_printed_late(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("@1.000 A enter", "@2.000 A send token B", "@2.001 A lose");
    assert_section(run, 0, 1, 3, 3);
}

static void a_use_between_a_send_and_the_exit_shows_that_the_section_went_on(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("@1.000 A enter", "@1.999 A send token B", "@1.999 A use", "@2.000 A exit");
    assert_section(run, 0, 1, 4, 4);
}

static void a_queue_line_before_an_exit_may_have_followed_the_end(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("@1.000 A enter", "@2.000 A queue queue=B", "@2.001 A exit");
    assert_section(run, 0, 1, 2, 2);
}

static void an_exit_as_near_as_the_line_before_is_unsure(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("@1 A enter", "@2 A send token B", "@4 A exit");
    assert_section(run, 0, 1, 2, 3);
}

static void a_send_about_no_lock_may_end_the_section_of_a_named_one(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("@1.000 A enter lock=a", "@2.000 A send token B", "@2.001 A exit lock=a");
    assert_section(run, 0, 1, 2, 2);
}

static void a_deadline_stays_within_the_limit_on_times(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("@4000000000 A enter lease=50000d");
    assert_int_equal(lease_deadline(run->runs[0].run.trace, 0, NO_VALUE), TIME_LIMIT);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_balanced_second_entry_is_a_reentry),
        cmocka_unit_test(an_unbalanced_second_entry_means_a_lost_exit),
        cmocka_unit_test(an_upgrade_is_a_section_of_its_own),
        cmocka_unit_test(a_section_with_no_end_lasts_to_its_last_use),
        cmocka_unit_test(a_log_may_begin_inside_a_section),
        cmocka_unit_test(requests_end_in_a_section_an_abort_a_crash_or_not_at_all),
        cmocka_unit_test(a_send_close_to_the_exit_ends_the_section),
        cmocka_unit_test(a_send_close_to_the_line_before_is_inside),
        cmocka_unit_test(a_send_midway_or_with_no_times_is_in_doubt),
        cmocka_unit_test(with_no_enter_lines_the_last_reply_begins_a_section),
        cmocka_unit_test(an_inferred_section_waits_for_the_release_ahead_of_it),
        cmocka_unit_test(an_inferred_section_ends_when_the_permission_is_passed_on),
        cmocka_unit_test(under_lamport_any_later_message_can_begin_a_section),
        cmocka_unit_test(a_hand_over_well_before_the_exit_leaves_exclusion_open),
        cmocka_unit_test(a_loss_ends_a_reentered_section_at_once),
        cmocka_unit_test(a_loss_serves_no_request),
        cmocka_unit_test(a_sent_request_is_a_request_in_a_log_with_no_request_lines),
        cmocka_unit_test(a_tree_node_that_forwards_a_request_is_not_waiting),
        cmocka_unit_test(a_section_is_inferred_from_the_last_reply_to_the_exit_or_loss),
        cmocka_unit_test(a_waiter_that_aborts_or_crashes_had_no_section),
        cmocka_unit_test(an_open_section_is_inferred_only_from_every_reply),
        cmocka_unit_test(a_doubled_request_needs_no_second_reply),
        cmocka_unit_test(a_token_is_held_from_its_receive_to_its_send),
        cmocka_unit_test(a_release_with_no_permission_is_no_section),
        cmocka_unit_test(a_vote_that_is_yielded_is_not_permission),
        cmocka_unit_test(under_lamport_any_later_message_completes_the_permission),
        cmocka_unit_test(a_reply_does_not_end_a_section_that_a_release_ends),
        cmocka_unit_test(an_exit_exactly_ten_times_nearer_is_late),
        cmocka_unit_test(with_a_time_missing_a_late_exit_stays_unsure),
        cmocka_unit_test(the_first_of_several_untimed_sends_may_have_ended_the_section),
        cmocka_unit_test(only_an_exit_is_printed_late),
        cmocka_unit_test(a_use_between_a_send_and_the_exit_shows_that_the_section_went_on),
        cmocka_unit_test(a_queue_line_before_an_exit_may_have_followed_the_end),
        cmocka_unit_test(an_exit_as_near_as_the_line_before_is_unsure),
        cmocka_unit_test(a_send_about_no_lock_may_end_the_section_of_a_named_one),
        cmocka_unit_test(a_deadline_stays_within_the_limit_on_times),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
