#include "tests/support/script.h"

#define CHECK "well-formed"

static void a_clean_log_has_no_notes(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("A enter", "A exit", "A send token B", "B receive token A", "B enter", "B exit");
    assert_verdict(run, CHECK, "pass");
    assert_int_equal(result_of(run, CHECK)->count, 0);
}

static void lost_lines_are_noted(G_GNUC_UNUSED void **state)
{
    Checked no_send = check_script("A send token B", "B receive token A", "B receive token C");
    assert_finding(no_send, "WF002", LINES(3));
    assert_verdict(no_send, CHECK, "pass");
    Checked no_exit = check_script("A enter", "B enter", "B exit", "A enter", "A exit");
    assert_finding(no_exit, "WF002", LINES(1));
    Checked no_enter = check_script("A request", "A exit");
    assert_finding(no_enter, "WF002", LINES(2));
}

static void receives_alone_are_no_loss(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("B receive token A", "A receive token B");
    assert_no_finding(run, "WF002");
}

static void doubled_and_late_lines_are_noted(G_GNUC_UNUSED void **state)
{
    Checked doubled = check_script("A send token B", "B receive token A", "B receive token A");
    assert_finding(doubled, "WF003", LINES(3));
    Checked late = check_script("@1.000 A enter", "@2.000 A send token B", "@2.001 A exit", "@2.100 B receive token A");
    assert_finding(late, "WF004", LINES(3));
}

static void a_lone_entrant_and_a_silent_peer_are_noted(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("A enter", "A exit", "A send token B");
    assert_finding(run, "WF005", LINES(1));
    assert_string_equal(finding_of(run, "WF008")->message, "B is named by others and has no lines of its own");
    assert_verdict(run, CHECK, "pass");
}

static void too_few_processes_are_inconclusive(G_GNUC_UNUSED void **state)
{
    Checked few = check_script("--processes 3", "A enter", "A exit", "B enter", "B exit");
    assert_verdict(few, CHECK, "inconclusive");
    assert_non_null(finding_of(few, "WF006"));
    Checked enough = check_script("--processes 2", "A enter", "A exit", "B enter", "B exit");
    assert_verdict(enough, CHECK, "pass");
}

static void logs_an_hour_apart_are_inconclusive(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("@1 A enter file=1", "@5 A exit file=1", "@3602 B enter file=2", "@3604 B exit file=2");
    assert_verdict(run, CHECK, "inconclusive");
    assert_finding(run, "WF007", LINES(2, 3));
}

static void turns_rotated_files_and_messages_bridge_a_gap(G_GNUC_UNUSED void **state)
{
    Checked turns = check_script("@1 A enter file=1", "@5 A exit file=1", "@7 B enter file=2", "@9 B exit file=2");
    assert_no_finding(turns, "WF007");
    Checked rotated =
        check_script("@1 A enter file=1", "@5 A exit file=1", "@3602 A enter file=2", "@3604 A exit file=2");
    assert_no_finding(rotated, "WF007");
    Checked linked = check_script("@1 A send token B file=1", "@3602 B receive token A file=2");
    assert_verdict(linked, CHECK, "pass");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_clean_log_has_no_notes),
        cmocka_unit_test(lost_lines_are_noted),
        cmocka_unit_test(receives_alone_are_no_loss),
        cmocka_unit_test(doubled_and_late_lines_are_noted),
        cmocka_unit_test(a_lone_entrant_and_a_silent_peer_are_noted),
        cmocka_unit_test(too_few_processes_are_inconclusive),
        cmocka_unit_test(logs_an_hour_apart_are_inconclusive),
        cmocka_unit_test(turns_rotated_files_and_messages_bridge_a_gap),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
