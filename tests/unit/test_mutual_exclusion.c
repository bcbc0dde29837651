#include "tests/support/script.h"

#define CHECK "mutual-exclusion"

static void assert_decided(const Analysis *run, const char *verdict, const char *evidence)
{
    assert_verdict(run, CHECK, verdict);
    assert_string_equal(result_of(run, CHECK)->evidence, evidence);
}

/* Two tokens: A and B take turns with one, and C and D with another. */
#define TWO_TOKENS                                                                                            \
    "@1.000 A enter", "@2.000 A exit", "@2.000 A send token B", "@2.100 B receive token A", "@3.000 C enter", \
        "@4.000 C exit", "@4.000 C send token D", "@4.100 D receive token C"

static void a_race_fails_though_it_never_overlapped(G_GNUC_UNUSED void **state)
{
    Checked run = check_script(TWO_TOKENS);
    assert_decided(run, "fail", "causal");
    assert_finding(run, "ME001", LINES(1, 2, 5));
    assert_non_null(strstr(finding_of(run, "ME001")->detail, "missed each other by 1 s"));
}

static void reply_while_inside_breaks_exclusion(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("--algorithm ricart-agrawala", "@1.000 P1 enter", "@1.100 P2 send request P1",
                               "@1.200 P1 receive request P2", "@1.200 P1 send reply P2", "@1.300 P2 receive reply P1",
                               "@1.300 P2 enter", "@1.310 P1 exit", "@1.400 P2 exit");
    assert_decided(run, "fail", "causal");
    assert_finding(run, "ME001", LINES(1, 6));
}

static void messages_pass_a_run_whatever_the_clocks_say(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("@10.0 A enter", "@20.0 A exit", "@20.0 A send token B", "@12.0 B receive token A",
                               "@12.0 B enter", "@15.0 B exit");
    assert_decided(run, "pass", "causal");
}

static void a_lost_receive_cannot_be_told_from_a_race(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("@1.0 B send token A", "@1.1 A receive token B", "@1.1 A enter", "@2.0 A exit",
                               "@2.0 A send token B", "@2.1 B enter", "@3.0 B exit");
    assert_verdict(run, CHECK, "inconclusive");
    assert_finding(run, "ME001", LINES(4, 6));
}

static void a_log_that_ended_may_have_passed_the_token_on(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("@1.0 A enter", "@2.0 A exit", "@2.0 A send token B", "@2.1 B receive token A",
                               "@3.0 D receive token C", "@3.0 D enter", "@4.0 D exit");
    assert_decided(run, "pass", "clock");
}

static void a_send_still_in_flight_hides_no_earlier_race(G_GNUC_UNUSED void **state)
{
    Checked run =
        check_script(TWO_TOKENS, "@4.200 D send token A", "@4.300 A receive token D", "@4.400 A send token B");
    assert_decided(run, "fail", "causal");
}

static void one_side_of_the_messages_shows_no_race(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("@1.0 A enter", "@2.0 A exit", "@2.0 A send token B", "@3.0 C enter", "@4.0 C exit",
                               "@4.0 C send token D");
    assert_decided(run, "pass", "clock");
}

static void a_process_that_logs_no_messages_is_not_judged_by_them(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("@1.0 A enter", "@2.0 A exit", "@2.0 A send token B", "@2.1 B receive token A",
                               "@3.0 C enter", "@4.0 C exit");
    assert_decided(run, "pass", "clock");
}

#define GRANTS_ALONE                                                                                       \
    "@1.0 S send reply A", "@1.1 A receive reply S", "@1.1 A enter", "@2.0 A exit", "@3.0 S send reply B", \
        "@3.1 B receive reply S", "@3.1 B enter", "@4.0 B exit"

static void grants_whose_releases_are_not_logged_show_no_race(G_GNUC_UNUSED void **state)
{
    Checked run = check_script(GRANTS_ALONE);
    assert_decided(run, "pass", "clock");
    Checked replied_on_exit = check_script(GRANTS_ALONE, "@4.0 B send reply S", "@4.1 S receive reply B");
    assert_decided(replied_on_exit, "fail", "causal");
}

static void a_lock_may_move_on_by_time_out_after_a_crash(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("@1.0 A send token B", "@1.1 B receive token A", "@1.1 B enter", "@2.0 B crash",
                               "@9.0 A enter", "@9.5 A exit");
    assert_decided(run, "pass", "clock");
}

static void a_race_under_a_draft_is_inconclusive(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("drafted", TWO_TOKENS);
    assert_verdict(run, CHECK, "inconclusive");
}

static void unnamed_senders_prove_order_only_if_every_placing_does(G_GNUC_UNUSED void **state)
{
    Checked all = check_script("A enter", "A exit", "A send reply C", "B send reply C", "C receive reply",
                               "C receive reply", "C enter", "C exit");
    assert_decided(all, "pass", "causal");
    Checked some = check_script("A enter", "A exit", "A send reply C", "B send reply C", "C receive reply", "C enter",
                                "C exit", "C receive reply");
    assert_verdict(some, CHECK, "skipped");
}

static void messages_about_another_lock_order_sections_too(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("A enter lock=x", "A exit lock=x", "A send token B lock=y", "B receive token A lock=y",
                               "B enter lock=x", "B exit lock=x");
    assert_decided(run, "pass", "causal");
}

static void a_writer_must_follow_every_reader(G_GNUC_UNUSED void **state)
{
#define READERS "A enter mode=shared", "B enter mode=shared", "A exit", "B exit", "B send token C", "C receive token B"
    Checked one = check_script(READERS, "A send token D", "D receive token A", "C enter", "C exit");
    assert_finding(one, "ME001", LINES(1, 9));
    Checked both = check_script(READERS, "A send token C", "C receive token A", "C enter", "C exit");
    assert_decided(both, "pass", "causal");
}

static void a_long_overlap_fails_by_the_clock_once_for_each_holder(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("@1.000 A enter", "@2.000 B enter", "@3.000 B exit", "@4.000 C enter", "@5.000 C exit",
                               "@9.000 A exit");
    assert_decided(run, "fail", "clock");
    assert_int_equal(result_of(run, CHECK)->count, 1);
    assert_finding(run, "ME002", LINES(1, 2, 4, 6));
}

static void a_long_hold_cites_two_entries_and_counts_the_rest(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("--skew 0", "@1 A enter lock=x", "@3 B enter", "@5 B exit", "@7 C enter", "@9 C exit",
                               "@11 B enter", "@13 B exit", "@15 C enter", "@17 C exit", "@19 A exit");
    const Finding *finding = finding_of(run, "ME002");
    assert_string_equal(finding->message, "A and B held lock x together");
    assert_string_equal(finding->detail, "B entered 16 s before A left.\n2 more entries came during this hold of A's.");
    assert_finding(run, "ME002", LINES(1, 2, 3, 4, 10));
    assert_int_equal(finding->event_count, 5);
}

static void a_log_with_no_exits_gives_one_finding(G_GNUC_UNUSED void **state)
{
#define ENTRIES "@1 A enter lock=x", "@3 B enter lock=x", "@5 A enter lock=y", "@7 C enter lock=y"
    Checked none = check_script(ENTRIES);
    assert_int_equal(result_of(none, CHECK)->count, 1);
    assert_non_null(strstr(finding_of(none, "ME006")->message, "no line shows an exit, so each of 2 entries"));
    Checked one = check_script(ENTRIES, "@9 C exit lock=y");
    assert_int_equal(result_of(one, CHECK)->count, 2);
}

static void an_instant_that_may_precede_an_unended_section_passes(G_GNUC_UNUSED void **state)
{
    Checked before = check_script("@1 A enter maybe=true", "@5 B enter", "@9 A exit earliest=3");
    assert_verdict(before, CHECK, "pass");
    Checked after = check_script("@1 A enter maybe=true", "@5 B enter", "@9 A exit earliest=7");
    assert_verdict(after, CHECK, "inconclusive");
}

static void shared_sections_and_other_locks_may_overlap(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("@1 A enter lock=x mode=shared", "@2 B enter lock=x mode=shared", "@2 C enter lock=y",
                               "@7 A exit lock=x", "@8 B exit lock=x", "@9 D enter lock=x", "@12 C exit lock=y",
                               "@13 D exit lock=x");
    assert_decided(run, "pass", "clock");
    assert_non_null(strstr(result_of(run, CHECK)->summary, "smallest gap 1 s"));
    Checked writer = check_script("@1 A enter mode=shared", "@3 B enter", "@7 A exit", "@8 B exit");
    assert_verdict(writer, CHECK, "fail");
}

#define SHORT_OVERLAP "@1.000 A enter", "@1.950 B enter", "@2.000 A exit", "@3.000 B exit"

static void a_short_overlap_depends_on_the_skew(G_GNUC_UNUSED void **state)
{
    Checked unknown = check_script(SHORT_OVERLAP);
    assert_verdict(unknown, CHECK, "inconclusive");
    assert_non_null(strstr(finding_of(unknown, "ME004")->detail, "--skew 0"));
    Checked one_clock = check_script("--skew 0", SHORT_OVERLAP);
    assert_decided(one_clock, "fail", "clock");
    Checked allowed = check_script("--skew 50ms", SHORT_OVERLAP);
    assert_verdict(allowed, CHECK, "pass");
    assert_int_equal(finding_of(allowed, "ME004")->severity, SEVERITY_NOTE);
    Checked true_order = check_script("--order line", SHORT_OVERLAP);
    assert_decided(true_order, "fail", "line");
}

static void skew_that_the_messages_show_is_allowed_for(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("@0.0 B receive ping A", "@5.0 A send ping B", "@6.0 A enter", "@7.0 B enter",
                               "@9.0 A exit", "@9.5 B exit");
    assert_verdict(run, CHECK, "inconclusive");
}

static void an_overlap_of_one_tick_is_not_enough(G_GNUC_UNUSED void **state)
{
    Checked one = check_script("--skew 0", "@1 A enter", "@2 B enter", "@3 A exit", "@5 B exit");
    assert_verdict(one, CHECK, "inconclusive");
    Checked two = check_script("@1 A enter", "@2 B enter", "@4 A exit", "@5 B exit");
    assert_verdict(two, CHECK, "fail");
}

static void equal_times_are_settled_by_lines_or_by_length(G_GNUC_UNUSED void **state)
{
    Checked long_ones = check_script("@1 A enter", "@2 A exit", "@2 B enter file=1", "@3 B exit file=1");
    assert_decided(long_ones, "pass", "clock");
    Checked short_one = check_script("@1 A enter", "@2 A exit", "@2 B enter file=1", "@2 B exit file=1");
    assert_finding(short_one, "ME005", LINES(2, 3));
    Checked one_file = check_script("@2 A enter", "@2 A exit", "@2 B enter", "@2 B exit", "@2 A enter", "@2 A exit");
    assert_verdict(one_file, CHECK, "pass");
    Checked once_each = check_script("@2 A enter", "@2 A exit", "@2 B enter", "@2 B exit");
    assert_verdict(once_each, CHECK, "pass");
    Checked crossed = check_script("@1 A enter", "@2 B enter", "@2 A exit", "@3 B exit");
    assert_verdict(crossed, CHECK, "inconclusive");
}

static void an_entry_after_a_section_with_no_end_needs_explaining(G_GNUC_UNUSED void **state)
{
    Checked open = check_script("@1 A enter", "@9 B enter", "@10 B exit");
    assert_verdict(open, CHECK, "inconclusive");
    assert_finding(open, "ME006", LINES(1, 2));
    Checked expired = check_script("@1 A enter lease=5s", "@9 B enter", "@10 B exit");
    assert_verdict(expired, CHECK, "pass");
    Checked renewed = check_script("--lease 5s", "@1 A enter", "@6 A renew", "@9 B enter", "@10 B exit");
    assert_verdict(renewed, CHECK, "inconclusive");
    Checked restarted = check_script("@1 A enter", "@9 B enter", "@10 B exit", "@20 A start");
    assert_verdict(restarted, CHECK, "pass");
    Checked stopped_later = check_script("@1 A enter", "@9 B enter", "@10 B exit", "@20 A stop");
    assert_verdict(stopped_later, CHECK, "inconclusive");
    Checked still_working = check_script("@1 A enter", "@9 B enter", "@12 B use", "@13 A use");
    assert_verdict(still_working, CHECK, "fail");
}

static void uncertain_events_get_the_benefit_of_the_doubt(G_GNUC_UNUSED void **state)
{
    Checked early_exit = check_script("@1 A enter", "@5 B enter", "@9 A exit earliest=4", "@10 B exit");
    assert_verdict(early_exit, CHECK, "pass");
    Checked maybe = check_script("@1 A enter", "@5 B enter maybe=1", "@9 A exit");
    assert_verdict(maybe, CHECK, "pass");
    Checked no_room = check_script("@1 A enter", "@6 B enter earliest=4", "@9 A exit");
    assert_verdict(no_room, CHECK, "fail");
}

static void an_overlap_that_a_late_exit_would_explain_is_inconclusive(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("@1.0 A enter", "@3.0 A send token B", "@3.1 B enter", "@4.0 A exit", "@5.0 B exit");
    assert_verdict(run, CHECK, "inconclusive");
    assert_finding(run, "ME008", LINES(2, 3));
}

static void lines_decide_only_where_they_interleave(G_GNUC_UNUSED void **state)
{
    Checked in_turn = check_script("A enter", "A exit", "B enter", "B exit", "A enter", "A exit");
    assert_decided(in_turn, "pass", "line");
    Checked grouped = check_script("A enter", "A exit", "B enter", "B exit");
    assert_verdict(grouped, CHECK, "skipped");
    assert_int_equal(grouped->verdict, VERDICT_INCONCLUSIVE);
    Checked crossed = check_script("A enter", "B enter", "A exit", "B exit");
    assert_verdict(crossed, CHECK, "inconclusive");
    Checked declared = check_script("--order line", "A enter", "B enter", "A exit", "B exit");
    assert_decided(declared, "fail", "line");
}

static void one_lock_without_evidence_keeps_the_rest_from_passing(G_GNUC_UNUSED void **state)
{
    Checked run =
        check_script("@1 A enter lock=x", "@2 A exit lock=x", "@3 B enter lock=x", "@4 B exit lock=x",
                     "C enter lock=y file=1", "C exit lock=y file=1", "D enter lock=y file=2", "D exit lock=y file=2");
    assert_finding(run, "ME007", LINES(5));
}

static void nothing_seen_is_no_pass(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("A request", "B exit");
    assert_verdict(run, CHECK, "skipped");
}

static void appended_runs_under_a_draft_do_not_fail(G_GNUC_UNUSED void **state)
{
#define APPENDED "@1 A enter", "@5 A exit", "@6 B enter", "@9 B exit", "@1 B enter", "@5 B exit"
    Checked run = check_script("drafted", APPENDED);
    assert_verdict(run, CHECK, "inconclusive");
    Checked written = check_script(APPENDED);
    assert_verdict(written, CHECK, "fail");
}

static void a_coordinator_that_grants_at_its_own_exit_is_not_ricart_agrawala(G_GNUC_UNUSED void **state)
{
    Checked run =
        check_script(GRANTS_ALONE, "@5.0 S enter", "@6.0 S exit", "@6.0 S send reply A", "@6.1 A receive reply S");
    assert_decided(run, "pass", "clock");
}

static void files_out_of_order_are_woven_by_time(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("@5 A exit", "@6 B enter", "@8 B exit", "@9 A enter", "@1 B enter file=1",
                               "@2 B exit file=1", "@3 A enter file=1");
    assert_decided(run, "pass", "clock");
    assert_int_equal(run->runs[0].run.order->sections.strays->len, 0);
    assert_int_equal(run->runs[0].run.trace->line[0], 5);
}

#define HAND_OVER(at)                                                                                             \
    "--algorithm token-ring", at("2") "A send token B", at("2") "B receive token A", at("4") "B send token A",    \
        at("4") "A receive token B", at("1") "A enter file=1", at("2") "A exit file=1", at("2") "B enter file=1", \
        at("4") "B exit file=1", at("4") "A enter file=1", at("5") "A exit file=1"
#define TIMED(second) "@" second " "
#define UNTIMED(second)

static void sections_in_one_file_and_messages_in_another_accuse_nobody(G_GNUC_UNUSED void **state)
{
    Checked timed = check_script("--ending complete", HAND_OVER(TIMED));
    assert_decided(timed, "pass", "clock");
    assert_int_not_equal(timed->verdict, VERDICT_FAIL);
    Checked untimed = check_script("--ending complete", HAND_OVER(UNTIMED));
    assert_decided(untimed, "pass", "line");
    assert_int_not_equal(untimed->verdict, VERDICT_FAIL);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_race_fails_though_it_never_overlapped),
        cmocka_unit_test(reply_while_inside_breaks_exclusion),
        cmocka_unit_test(messages_pass_a_run_whatever_the_clocks_say),
        cmocka_unit_test(a_lost_receive_cannot_be_told_from_a_race),
        cmocka_unit_test(a_log_that_ended_may_have_passed_the_token_on),
        cmocka_unit_test(a_send_still_in_flight_hides_no_earlier_race),
        cmocka_unit_test(one_side_of_the_messages_shows_no_race),
        cmocka_unit_test(a_process_that_logs_no_messages_is_not_judged_by_them),
        cmocka_unit_test(grants_whose_releases_are_not_logged_show_no_race),
        cmocka_unit_test(a_lock_may_move_on_by_time_out_after_a_crash),
        cmocka_unit_test(a_race_under_a_draft_is_inconclusive),
        cmocka_unit_test(unnamed_senders_prove_order_only_if_every_placing_does),
        cmocka_unit_test(messages_about_another_lock_order_sections_too),
        cmocka_unit_test(a_writer_must_follow_every_reader),
        cmocka_unit_test(a_long_overlap_fails_by_the_clock_once_for_each_holder),
        cmocka_unit_test(a_long_hold_cites_two_entries_and_counts_the_rest),
        cmocka_unit_test(a_log_with_no_exits_gives_one_finding),
        cmocka_unit_test(an_instant_that_may_precede_an_unended_section_passes),
        cmocka_unit_test(shared_sections_and_other_locks_may_overlap),
        cmocka_unit_test(a_short_overlap_depends_on_the_skew),
        cmocka_unit_test(skew_that_the_messages_show_is_allowed_for),
        cmocka_unit_test(an_overlap_of_one_tick_is_not_enough),
        cmocka_unit_test(equal_times_are_settled_by_lines_or_by_length),
        cmocka_unit_test(an_entry_after_a_section_with_no_end_needs_explaining),
        cmocka_unit_test(uncertain_events_get_the_benefit_of_the_doubt),
        cmocka_unit_test(an_overlap_that_a_late_exit_would_explain_is_inconclusive),
        cmocka_unit_test(lines_decide_only_where_they_interleave),
        cmocka_unit_test(one_lock_without_evidence_keeps_the_rest_from_passing),
        cmocka_unit_test(nothing_seen_is_no_pass),
        cmocka_unit_test(appended_runs_under_a_draft_do_not_fail),
        cmocka_unit_test(a_coordinator_that_grants_at_its_own_exit_is_not_ricart_agrawala),
        cmocka_unit_test(files_out_of_order_are_woven_by_time),
        cmocka_unit_test(sections_in_one_file_and_messages_in_another_accuse_nobody),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
