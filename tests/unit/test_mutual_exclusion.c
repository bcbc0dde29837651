#include "tests/support/protocols.h"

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

static void one_process_or_readers_alone_need_no_evidence(G_GNUC_UNUSED void **state)
{
    Checked alone = check_script("A enter", "A exit", "A enter", "A exit");
    assert_verdict(alone, CHECK, "pass");
    Checked readers = check_script("A enter mode=shared", "A exit", "B enter mode=shared", "B exit");
    assert_verdict(readers, CHECK, "pass");
}

static void an_exit_at_the_start_of_a_log_holds_nothing(G_GNUC_UNUSED void **state)
{
    Checked timed = check_script("@1.000 A enter", "@1.950 B exit", "@2.000 A exit", "@3.000 B enter", "@4.000 B exit");
    assert_decided(timed, "pass", "clock");
    Checked untimed = check_script("B exit", "A enter", "A exit");
    assert_verdict(untimed, CHECK, "pass");
}

static void a_section_that_may_never_have_been_is_not_seen(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("A enter maybe=true", "A exit maybe=true");
    assert_verdict(run, CHECK, "skipped");
}

#define BOTH_ENTER_ON_ONE_REPLY REPLY(B, A), "A enter", "A exit", "B enter", "B exit"

static void each_algorithm_has_its_own_messages_that_pass_permission(G_GNUC_UNUSED void **state)
{
    Checked kept = check_script("--algorithm roucairol-carvalho", BOTH_ENTER_ON_ONE_REPLY);
    assert_decided(kept, "fail", "causal");
    assert_finding(kept, "ME001", LINES(3, 4, 5));
    assert_int_equal(finding_of(kept, "ME001")->event_count, 3);
    Checked no_releases = check_script("--algorithm lamport", BOTH_ENTER_ON_ONE_REPLY);
    assert_no_finding(no_releases, "ME001");
    Checked released = check_script("--algorithm lamport", BOTH_ENTER_ON_ONE_REPLY, RELEASE(A, B));
    assert_decided(released, "fail", "causal");
}

static void a_token_that_comes_back_as_a_release_needs_both_sides_of_it(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("@1.0 S send token A", "@1.1 A receive token S", "@1.1 A enter", "@2.0 A exit",
                               "@2.0 A send release S", "@3.0 S send token B", "@3.1 B receive token S", "@3.1 B enter",
                               "@4.0 B exit");
    assert_decided(run, "pass", "clock");
}

#define REPLIED_ON_EXIT GRANTS_ALONE, "@4.0 B send reply S", "@4.1 S receive reply B"

static void replies_at_exits_show_no_race_among_voters(G_GNUC_UNUSED void **state)
{
    Checked inquired = check_script(REPLIED_ON_EXIT, "@5.0 S send inquire B", "@5.1 B receive inquire S");
    assert_decided(inquired, "pass", "clock");
    Checked yielded = check_script(REPLIED_ON_EXIT, "@5.0 B send yield S", "@5.1 S receive yield B");
    assert_decided(yielded, "pass", "clock");
    Checked refused = check_script(REPLIED_ON_EXIT, "@5.0 S send failed B", "@5.1 B receive failed S");
    assert_decided(refused, "pass", "clock");
}

static void replies_that_are_not_sent_at_an_exit_show_no_race(G_GNUC_UNUSED void **state)
{
    Checked run = check_script(GRANTS_ALONE, "@5.0 S send request B", "@5.1 B receive request S", "@5.2 B send reply S",
                               "@5.3 S receive reply B");
    assert_decided(run, "pass", "clock");
}

static void a_coordinator_is_the_only_one_to_reply_though_others_ask(G_GNUC_UNUSED void **state)
{
    Checked run = check_script(GRANTS_ALONE, "@4.5 A send request S", "@4.6 S receive request A", "@5.0 S enter",
                               "@6.0 S exit", "@6.0 S send reply A", "@6.1 A receive reply S");
    assert_decided(run, "pass", "clock");
}

static void receives_alone_show_no_race(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("--algorithm ricart-agrawala", "@1.0 A receive reply B", "@1.0 A enter", "@2.0 A exit",
                               "@3.0 C receive reply B", "@3.0 C enter", "@4.0 C exit", "@5.0 A send request B",
                               "@5.1 B receive request A");
    assert_decided(run, "pass", "clock");
}

static void a_first_holder_that_logs_no_messages_is_not_judged_by_them(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("@1.0 A enter", "@2.0 A exit", "@3.0 C enter", "@4.0 C exit", "@4.0 C send token B",
                               "@4.1 B receive token C");
    assert_decided(run, "pass", "clock");
}

#define A_HOLDS_THE_TOKEN "@1.0 B send token A", "@1.1 A receive token B", "@1.1 A enter"

static void only_a_crash_since_the_entry_explains_a_second_token(G_GNUC_UNUSED void **state)
{
    Checked between = check_script(A_HOLDS_THE_TOKEN, "@2.0 A exit", "@2.5 A crash", "@9.0 B enter", "@9.5 B exit");
    assert_decided(between, "pass", "clock");
    Checked before = check_script("@0.5 C crash", A_HOLDS_THE_TOKEN, "@2.0 A exit", "@9.0 B enter", "@9.5 B exit");
    assert_decided(before, "fail", "causal");
}

static void a_lease_a_loss_or_a_restart_moves_the_lock_on_with_no_message(G_GNUC_UNUSED void **state)
{
    Checked leased = check_script("--lease 2s", A_HOLDS_THE_TOKEN, "@2.0 A exit", "@9.0 B enter", "@9.5 B exit");
    assert_decided(leased, "pass", "clock");
    Checked lost = check_script(A_HOLDS_THE_TOKEN, "@2.0 A lose", "@9.0 B enter", "@9.5 B exit");
    assert_decided(lost, "pass", "clock");
    Checked restarted = check_script(A_HOLDS_THE_TOKEN, "@2.0 A start", "@9.0 B enter", "@9.5 B exit");
    assert_decided(restarted, "pass", "clock");
}

static void a_token_sent_twice_fails_though_nobody_leaves(G_GNUC_UNUSED void **state)
{
    Checked run = check_script(TOKEN(S, A), "A enter", TOKEN(S, B), "B enter");
    assert_decided(run, "fail", "causal");
    assert_finding(run, "ME001", LINES(3, 6));
    assert_int_equal(finding_of(run, "ME001")->event_count, 2);
}

static void a_holder_that_enters_again_does_not_race_itself(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("A enter", "A exit", TOKEN(A, B), "B enter", "B exit", "B enter", "B exit");
    assert_decided(run, "pass", "causal");
}

#define PLAIN_OVERLAP "@1 A enter", "@2 B enter", "@6 A exit", "@7 B exit"

static void a_draft_doubts_a_race_but_not_a_plain_overlap(G_GNUC_UNUSED void **state)
{
    Checked raced = check_script("drafted", PLAIN_OVERLAP, "@8 A send token B", "@9 B receive token A");
    assert_decided(raced, "fail", "clock");
    assert_finding(raced, "ME001", LINES(1, 2));
    assert_int_equal(finding_of(raced, "ME001")->severity, SEVERITY_WARNING);
    Checked same_tick = check_script("drafted", PLAIN_OVERLAP, "@7 B enter", "@9 B exit");
    assert_decided(same_tick, "fail", "clock");
    Checked early_request = check_script("drafted", PLAIN_OVERLAP, "@5 B request");
    assert_decided(early_request, "fail", "clock");
}

static void a_draft_doubts_sections_that_it_did_not_read_whole(G_GNUC_UNUSED void **state)
{
    Checked unended = check_script("drafted", "@1 A enter", "@2 B enter", "@6 A exit", "@7 B use");
    assert_verdict(unended, CHECK, "inconclusive");
    Checked first_unended = check_script("drafted", "@1 A enter", "@2 B enter", "@6 A use", "@7 B exit");
    assert_verdict(first_unended, CHECK, "inconclusive");
    Checked reentered =
        check_script("drafted", "@1 A enter", "@2 B enter", "@3 A enter", "@5 A exit", "@6 A exit", "@7 B exit");
    assert_verdict(reentered, CHECK, "inconclusive");
}

static void a_slight_overlap_does_not_hide_a_gross_one(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("@1.000 A enter", "@1.010 B enter", "@1.020 B exit", "@3.000 C enter", "@4.000 C exit",
                               "@9.000 A exit");
    assert_decided(run, "fail", "clock");
    assert_finding(run, "ME002", LINES(1, 4, 6));
}

static void true_line_order_does_not_settle_a_late_exit(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("--order line", "@1.0 A enter", "@3.0 A send token B", "@3.2 B enter", "@4.0 A exit",
                               "@5.0 B exit");
    assert_verdict(run, CHECK, "inconclusive");
    assert_finding(run, "ME008", LINES(1, 2, 3, 4));
}

static void a_section_within_one_tick_is_not_ordered_across_files(G_GNUC_UNUSED void **state)
{
    Checked first = check_script("@2 A enter", "@2 A exit", "@2 B enter file=1", "@5 B exit file=1");
    assert_verdict(first, CHECK, "inconclusive");
    assert_finding(first, "ME005", LINES(2, 3));
    Checked at_the_entry = check_script("@1 A enter", "@5 A exit", "@1 B enter file=1", "@1 B exit file=1");
    assert_verdict(at_the_entry, CHECK, "inconclusive");
    assert_finding(at_the_entry, "ME005", LINES(1, 3));
}

static void lines_that_cross_in_one_tick_are_found_after_a_clean_hand_over(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("@2 A enter", "@2 A exit", "@2 B enter", "@2 A enter", "@2 B exit", "@2 A exit");
    assert_verdict(run, CHECK, "inconclusive");
    assert_finding(run, "ME003", LINES(3, 4, 5));
}

static void a_bound_that_reaches_back_to_the_entry_is_enough(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("@1 A enter", "@2 B enter", "@3 B exit", "@5 A exit earliest=2");
    assert_verdict(run, CHECK, "pass");
}

#define LEASED_FOR_TWO "@3.000 A enter lease=2s"

static void a_lease_explains_an_entry_only_once_it_has_run_out(G_GNUC_UNUSED void **state)
{
    Checked just_before = check_script(LEASED_FOR_TWO, "@4.999 B enter", "@6.000 B exit");
    assert_verdict(just_before, CHECK, "inconclusive");
    assert_finding(just_before, "ME006", LINES(1, 2));
    Checked on_the_dot = check_script(LEASED_FOR_TWO, "@5.000 B enter", "@6.000 B exit");
    assert_verdict(on_the_dot, CHECK, "pass");
    Checked within_skew = check_script("--skew 1s", LEASED_FOR_TWO, "@4.500 B enter", "@6.000 B exit");
    assert_verdict(within_skew, CHECK, "pass");
}

static void a_stop_before_the_next_entry_explains_it(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("@1 A enter", "@3 A stop", "@9 B enter", "@10 B exit");
    assert_verdict(run, CHECK, "pass");
}

static void two_entries_in_one_tick_with_no_exits_do_not_pass(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("@2 A enter", "@2 B enter");
    assert_verdict(run, CHECK, "inconclusive");
}

#define READER_STAYS "@1 A enter mode=shared", "@3 B enter mode=shared", "@8 B exit"

static void a_reader_with_no_end_stands_against_the_next_writer(G_GNUC_UNUSED void **state)
{
    Checked readers = check_script(READER_STAYS);
    assert_verdict(readers, CHECK, "pass");
    Checked writer = check_script(READER_STAYS, "@11 C enter", "@13 C exit");
    assert_verdict(writer, CHECK, "inconclusive");
    assert_finding(writer, "ME006", LINES(1, 4));
    assert_int_equal(finding_of(writer, "ME006")->event_count, 2);
}

static void a_lost_exit_between_one_holders_sections_is_no_overlap(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("@1 A enter", "@3 A enter", "@5 A exit", "@7 B enter", "@9 B exit");
    assert_decided(run, "pass", "clock");
}

static void the_clock_passes_no_lock_that_has_an_untimed_section(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("@1 A enter", "@2 A exit", "@5 B enter", "@6 B exit", "C enter file=1", "C exit file=1");
    assert_verdict(run, CHECK, "skipped");
}

static void an_untimed_line_leaves_the_order_of_lines_to_decide(G_GNUC_UNUSED void **state)
{
    Checked entry = check_script("A enter", "@1.300 B enter", "@9.000 A exit", "@9.500 B exit");
    assert_verdict(entry, CHECK, "inconclusive");
    assert_finding(entry, "ME003", LINES(1, 2, 3));
    Checked leaving = check_script("@1.000 A enter", "@3.000 B enter", "A exit", "@9.500 B exit");
    assert_verdict(leaving, CHECK, "inconclusive");
    assert_finding(leaving, "ME003", LINES(1, 2, 3));
}

static void an_untimed_send_before_an_exit_may_have_ended_the_section(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("@1.0 A enter", "A send token B", "@3.1 B enter", "@4.0 A exit", "@5.0 B exit");
    assert_verdict(run, CHECK, "inconclusive");
    assert_finding(run, "ME008", LINES(2, 3));
}

static void messages_clear_an_overlap_though_another_pair_rests_on_the_clock(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("@10.0 A enter", "@20.0 A exit", "@20.0 A send ping B", "@12.0 B receive ping A",
                               "@12.0 B enter", "@15.0 B exit", "@90.0 C enter", "@95.0 C exit");
    assert_decided(run, "pass", "clock");
}

static void a_doubled_receive_hides_no_race(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("@1.000 A enter", "@2.000 A exit", "@2.000 A send token B", "@2.100 B receive token A",
                               "@2.100 B receive token A", "@3.000 C enter", "@4.000 C exit", "@4.000 C send token D",
                               "@4.100 D receive token C");
    assert_decided(run, "fail", "causal");
}

#define RACE_THEN_A_SEND                                                                           \
    "@1.000 A enter", "@2.000 A exit", "@3.000 C enter", "@4.000 C exit", "@4.000 C send token D", \
        "@4.100 D receive token C"

static void a_message_sent_after_the_entry_cannot_have_been_received_before_it(G_GNUC_UNUSED void **state)
{
    Checked timed = check_script(RACE_THEN_A_SEND, "@5.000 A send token C");
    assert_decided(timed, "fail", "causal");
    Checked untimed = check_script(RACE_THEN_A_SEND, "A send token C");
    assert_int_not_equal(result_of(untimed, CHECK)->verdict, VERDICT_FAIL);
}

static void ids_show_that_no_reply_is_missing(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("--algorithm ricart-agrawala", "B send reply A id=m1", "A receive reply B id=m1",
                               "A enter", "A exit", "B enter", "B exit");
    assert_decided(run, "fail", "causal");
    assert_finding(run, "ME001", LINES(3, 5));
}

static void unnamed_replies_that_all_come_after_the_entry_order_nothing(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("--algorithm ricart-agrawala", "A enter", "A exit", "C enter", "C exit",
                               "A send reply C", "B send reply C", "C receive reply", "C receive reply");
    assert_decided(run, "fail", "causal");
    assert_finding(run, "ME001", LINES(1, 3));
}

static void an_unnamed_reply_before_the_entry_may_be_the_holders(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("--algorithm ricart-agrawala", "A enter", "A exit", "B send reply C", "A send reply C",
                               "C receive reply", "C enter", "C exit", "C receive reply");
    assert_no_finding(run, "ME001");
}

static void a_race_that_rests_on_an_unsure_exit_does_not_fail(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("A enter", TOKEN(A, B), "A exit", "B enter", "B exit", TOKEN(C, D));
    assert_int_not_equal(result_of(run, CHECK)->verdict, VERDICT_FAIL);
}

static void a_lost_receive_may_put_the_second_section_first(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("@1.0 B send token A", "@1.1 A receive token B", "@1.1 A enter", "@2.0 A exit",
                               "@2.0 A send token B", "B enter", "B exit");
    assert_int_not_equal(result_of(run, CHECK)->verdict, VERDICT_FAIL);
}

static void a_doubled_line_makes_a_lost_one_likelier_than_a_race(G_GNUC_UNUSED void **state)
{
    Checked run = check_script(A_HOLDS_THE_TOKEN, "@2.0 A exit", "@2.0 A send token B", "@2.0 A send token B",
                               "@2.1 B enter", "@3.0 B exit");
    assert_int_not_equal(result_of(run, CHECK)->verdict, VERDICT_FAIL);
}

static void a_draft_leaves_a_possible_race_to_the_clock(G_GNUC_UNUSED void **state)
{
    Checked run =
        check_script("drafted", A_HOLDS_THE_TOKEN, "@2.0 A exit", "@2.0 A send token B", "@2.1 B enter", "@3.0 B exit");
    assert_decided(run, "pass", "clock");
}

static void an_entry_that_jumps_back_under_a_draft_suggests_a_second_run(G_GNUC_UNUSED void **state)
{
    Checked run =
        check_script("drafted", "@1 A enter", "@2 B enter", "@2 B exit", "@0 B enter", "@6 A exit", "@7 B exit");
    assert_verdict(run, CHECK, "inconclusive");
}

static void true_line_order_says_nothing_across_files(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("--order line", "@1.000 A enter", "@2.000 A exit", "@1.950 B enter file=1",
                               "@3.000 B exit file=1");
    assert_verdict(run, CHECK, "inconclusive");
    assert_finding(run, "ME004", LINES(1, 3));
}

static void a_token_whose_receiver_logs_no_more_may_have_been_passed_on(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("@1.000 A enter", "@2.000 A exit", "@2.000 A send token B", "@3.000 C enter",
                               "@4.000 C exit", "@4.000 C send token D", "@4.100 D receive token C");
    assert_int_not_equal(result_of(run, CHECK)->verdict, VERDICT_FAIL);
}

static void an_id_that_was_sent_and_not_received_may_have_ordered_the_entry(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("--algorithm ricart-agrawala", "B send reply A id=m1", "A receive reply B id=m1",
                               "A enter", "A exit", "A send reply B id=m2", "B enter", "B exit");
    assert_int_not_equal(result_of(run, CHECK)->verdict, VERDICT_FAIL);
}

#define GRANTED_THEN_ENTERED REPLY(B, A), "B enter", "B exit"

static void a_broadcast_release_counts_as_both_sides_once_it_is_received(G_GNUC_UNUSED void **state)
{
    Checked raced = check_script(GRANTED_THEN_ENTERED, "A enter", "A exit", "A send release *", "B receive release A");
    assert_decided(raced, "fail", "causal");
    assert_finding(raced, "ME001", LINES(3, 5));
    Checked lost = check_script(GRANTED_THEN_ENTERED, "B send release *", "A enter", "A exit", "A send release *",
                                "B receive release A");
    assert_int_not_equal(result_of(lost, CHECK)->verdict, VERDICT_FAIL);
}

static void an_unnamed_reply_sent_after_the_entry_cannot_have_ordered_it(G_GNUC_UNUSED void **state)
{
    Checked run =
        check_script("--algorithm ricart-agrawala", "@1 A enter", "@2 A exit", "@2 B send reply C",
                     "@4 C receive reply", "@5 C enter", "@6 C exit", "@8 A send reply C", "@9 C receive reply");
    assert_decided(run, "fail", "causal");
    assert_finding(run, "ME001", LINES(1, 5));
}

static void a_required_check_that_is_skipped_leaves_the_run_inconclusive(G_GNUC_UNUSED void **state)
{
    Checked plain = check_script("A enter", "A exit");
    assert_verdict(plain, "clocks", "skipped");
    assert_int_equal(plain->verdict, VERDICT_PASS);
    Checked required = check_script("--require clocks", "A enter", "A exit");
    assert_verdict(required, "clocks", "skipped");
    assert_int_equal(required->verdict, VERDICT_INCONCLUSIVE);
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
        cmocka_unit_test(one_process_or_readers_alone_need_no_evidence),
        cmocka_unit_test(an_exit_at_the_start_of_a_log_holds_nothing),
        cmocka_unit_test(a_section_that_may_never_have_been_is_not_seen),
        cmocka_unit_test(each_algorithm_has_its_own_messages_that_pass_permission),
        cmocka_unit_test(a_token_that_comes_back_as_a_release_needs_both_sides_of_it),
        cmocka_unit_test(replies_at_exits_show_no_race_among_voters),
        cmocka_unit_test(replies_that_are_not_sent_at_an_exit_show_no_race),
        cmocka_unit_test(a_coordinator_is_the_only_one_to_reply_though_others_ask),
        cmocka_unit_test(receives_alone_show_no_race),
        cmocka_unit_test(a_first_holder_that_logs_no_messages_is_not_judged_by_them),
        cmocka_unit_test(only_a_crash_since_the_entry_explains_a_second_token),
        cmocka_unit_test(a_lease_a_loss_or_a_restart_moves_the_lock_on_with_no_message),
        cmocka_unit_test(a_token_sent_twice_fails_though_nobody_leaves),
        cmocka_unit_test(a_holder_that_enters_again_does_not_race_itself),
        cmocka_unit_test(a_draft_doubts_a_race_but_not_a_plain_overlap),
        cmocka_unit_test(a_draft_doubts_sections_that_it_did_not_read_whole),
        cmocka_unit_test(a_slight_overlap_does_not_hide_a_gross_one),
        cmocka_unit_test(true_line_order_does_not_settle_a_late_exit),
        cmocka_unit_test(a_section_within_one_tick_is_not_ordered_across_files),
        cmocka_unit_test(lines_that_cross_in_one_tick_are_found_after_a_clean_hand_over),
        cmocka_unit_test(a_bound_that_reaches_back_to_the_entry_is_enough),
        cmocka_unit_test(a_lease_explains_an_entry_only_once_it_has_run_out),
        cmocka_unit_test(a_stop_before_the_next_entry_explains_it),
        cmocka_unit_test(two_entries_in_one_tick_with_no_exits_do_not_pass),
        cmocka_unit_test(a_reader_with_no_end_stands_against_the_next_writer),
        cmocka_unit_test(a_lost_exit_between_one_holders_sections_is_no_overlap),
        cmocka_unit_test(the_clock_passes_no_lock_that_has_an_untimed_section),
        cmocka_unit_test(an_untimed_line_leaves_the_order_of_lines_to_decide),
        cmocka_unit_test(an_untimed_send_before_an_exit_may_have_ended_the_section),
        cmocka_unit_test(messages_clear_an_overlap_though_another_pair_rests_on_the_clock),
        cmocka_unit_test(a_doubled_receive_hides_no_race),
        cmocka_unit_test(a_message_sent_after_the_entry_cannot_have_been_received_before_it),
        cmocka_unit_test(ids_show_that_no_reply_is_missing),
        cmocka_unit_test(unnamed_replies_that_all_come_after_the_entry_order_nothing),
        cmocka_unit_test(an_unnamed_reply_before_the_entry_may_be_the_holders),
        cmocka_unit_test(a_race_that_rests_on_an_unsure_exit_does_not_fail),
        cmocka_unit_test(a_lost_receive_may_put_the_second_section_first),
        cmocka_unit_test(a_doubled_line_makes_a_lost_one_likelier_than_a_race),
        cmocka_unit_test(a_draft_leaves_a_possible_race_to_the_clock),
        cmocka_unit_test(an_entry_that_jumps_back_under_a_draft_suggests_a_second_run),
        cmocka_unit_test(true_line_order_says_nothing_across_files),
        cmocka_unit_test(a_token_whose_receiver_logs_no_more_may_have_been_passed_on),
        cmocka_unit_test(an_id_that_was_sent_and_not_received_may_have_ordered_the_entry),
        cmocka_unit_test(a_broadcast_release_counts_as_both_sides_once_it_is_received),
        cmocka_unit_test(an_unnamed_reply_sent_after_the_entry_cannot_have_ordered_it),
        cmocka_unit_test(a_required_check_that_is_skipped_leaves_the_run_inconclusive),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
