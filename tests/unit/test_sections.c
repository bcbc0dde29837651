/* Where sections begin and end. */
#include "tests/support/script.h"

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
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
