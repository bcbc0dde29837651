#include "tests/support/protocols.h"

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

static void a_declared_lease_runs_from_the_entry(G_GNUC_UNUSED void **state)
{
    Checked late = check_script("--lease 2s", "@3 A enter", "@6 A exit");
    assert_verdict(late, CHECK, "fail");
    assert_finding(late, "LE001", LINES(1, 2));
    assert_int_equal(finding_of(late, "LE001")->event_count, 2);
    Checked unseen = check_script("--lease 2s", "@5.000 A exit");
    assert_verdict(unseen, CHECK, "skipped");
}

static void the_declared_skew_covers_a_deadline_from_another_clock(G_GNUC_UNUSED void **state)
{
    Checked within = check_script("--skew 1s", "@1.000 A enter until=6", "@6.500 A exit");
    assert_verdict(within, CHECK, "pass");
    Checked beyond = check_script("--skew 1s", "@1.000 A enter until=6", "@7.500 A exit");
    assert_verdict(beyond, CHECK, "fail");
}

static void losing_the_lock_after_the_lease_is_no_act(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("@1.000 A enter lease=5s", "@6.900 A lose");
    assert_verdict(run, CHECK, "pass");
}

static void messages_after_the_lease_are_no_use_of_the_lock(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("@1.000 A enter lease=5s", "@7.000 A receive request B", "@8.000 A use");
    assert_verdict(run, CHECK, "fail");
    assert_finding(run, "LE001", LINES(1, 3));
    assert_int_equal(finding_of(run, "LE001")->event_count, 2);
}

static void late_exits_do_not_excuse_a_late_use(G_GNUC_UNUSED void **state)
{
    Checked overrun = check_script("--exit late", "@1.000 A enter lease=5s", "@10.000 A use");
    assert_verdict(overrun, CHECK, "fail");
    assert_finding(overrun, "LE001", LINES(1, 2));
    Checked trespass = check_script("--exit late", "@1.000 A enter", "@2.000 B use", "@4.000 A exit");
    assert_verdict(trespass, CHECK, "fail");
    assert_finding(trespass, "LE003", LINES(1, 2, 3));
    Checked release = check_script("--exit late", "@1.000 A enter", "@3.000 B exit", "@5.000 A exit");
    assert_verdict(release, CHECK, "inconclusive");
}

static void an_act_that_may_not_have_happened_accuses_nobody(G_GNUC_UNUSED void **state)
{
    Checked overrun = check_script("@1.000 A enter lease=5s", "@10.000 A exit maybe=true");
    assert_verdict(overrun, CHECK, "inconclusive");
    assert_finding(overrun, "LE001", LINES(1, 2));
    Checked after_loss = check_script("@1 A enter", "@3 A lose", "@5 A use maybe=true");
    assert_verdict(after_loss, CHECK, "inconclusive");
    assert_finding(after_loss, "LE002", LINES(2, 3));
    Checked unsure_hold = check_script("@1.000 A enter maybe=true", "@3.000 B exit", "@5.000 A exit");
    assert_verdict(unsure_hold, CHECK, "inconclusive");
    assert_finding(unsure_hold, "LE004", LINES(1, 2));
}

static void a_draft_leaves_every_fault_of_ownership_open(G_GNUC_UNUSED void **state)
{
    Checked after_loss = check_script("drafted", "@1 A enter", "@3 A lose", "@5 A use");
    assert_verdict(after_loss, CHECK, "inconclusive");
    assert_finding(after_loss, "LE002", LINES(2, 3));
    Checked trespass = check_script("drafted", "@1.000 A enter", "@2.000 B use", "@4.000 A exit");
    assert_verdict(trespass, CHECK, "inconclusive");
    assert_finding(trespass, "LE003", LINES(1, 2, 3));
    Checked fence = check_script("drafted", "@1 A enter fence=8", "@3 A exit", "@5 B enter fence=7");
    assert_verdict(fence, CHECK, "inconclusive");
    assert_finding(fence, "LE005", LINES(1, 3));
}

static void an_overrun_cites_the_entry_of_the_next_holder(G_GNUC_UNUSED void **state)
{
    Checked rival = check_script("@1.000 A enter lease=5s", "@7.000 B enter", "@8.000 A use");
    assert_finding(rival, "LE001", LINES(1, 2, 3));
    assert_int_equal(finding_of(rival, "LE001")->event_count, 3);
    Checked afterwards = check_script("@1.000 A enter lease=5s", "@7.000 A use", "@8.000 B enter");
    assert_finding(afterwards, "LE001", LINES(1, 2));
    assert_int_equal(finding_of(afterwards, "LE001")->event_count, 2);
    Checked other_lock = check_script("@1.000 A enter lock=x lease=5s", "@7.000 B enter lock=y", "@8.000 A use lock=x");
    assert_finding(other_lock, "LE001", LINES(1, 3));
    assert_int_equal(finding_of(other_lock, "LE001")->event_count, 2);
    Checked readers = check_script("@1.000 A enter mode=shared lease=5s", "@7.000 B enter mode=shared", "@8.000 A use");
    assert_finding(readers, "LE001", LINES(1, 3));
    assert_int_equal(finding_of(readers, "LE001")->event_count, 2);
}

#define B_COMES_AND_GOES "@1.000 A enter lease=5s", "@7.000 B enter", "@7.500 B exit", "@8.000 C enter"

static void a_late_release_cites_the_holder_that_it_takes_the_lock_from(G_GNUC_UNUSED void **state)
{
    Checked inside = check_script(B_COMES_AND_GOES, "@9.000 A exit", "@9.500 C exit");
    assert_finding(inside, "LE001", LINES(1, 2, 4, 5));
    assert_int_equal(finding_of(inside, "LE001")->event_count, 4);
    Checked gone = check_script(B_COMES_AND_GOES, "@8.500 C exit", "@9.000 A exit");
    assert_finding(gone, "LE001", LINES(1, 2, 6));
    assert_int_equal(finding_of(gone, "LE001")->event_count, 3);
}

static void a_new_request_after_a_loss_may_have_lost_its_entry(G_GNUC_UNUSED void **state)
{
    Checked same_lock = check_script("@1 A enter", "@2 A lose", "@5 A request", "@6 A exit");
    assert_verdict(same_lock, CHECK, "inconclusive");
    Checked other_lock =
        check_script("@1 A enter lock=x", "@2 A lose lock=x", "@5 A request lock=y", "@6 A exit lock=x");
    assert_verdict(other_lock, CHECK, "fail");
    assert_finding(other_lock, "LE002", LINES(2, 4));
    Checked inside_a_hold =
        check_script("@1 A enter", "@2 A lose", "@3 B enter", "@3 A request", "@6 A use", "@9 B exit");
    assert_verdict(inside_a_hold, CHECK, "fail");
    assert_finding(inside_a_hold, "LE003", LINES(3, 5));
}

static void a_doubtful_use_does_not_hide_a_sure_one(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("@2.000 A enter", "@2.010 B use", "@3.000 B use", "@4.000 A exit");
    assert_verdict(run, CHECK, "fail");
    assert_finding(run, "LE003", LINES(1, 3, 4));
}

static void a_hold_with_no_end_may_have_been_over_before_anothers_release(G_GNUC_UNUSED void **state)
{
    Checked open = check_script("@1.0 A enter", "@2.0 B exit");
    assert_verdict(open, CHECK, "inconclusive");
    assert_finding(open, "LE004", LINES(1, 2));
    Checked crashed = check_script("@1.0 A enter", "@1.5 A crash", "@3.0 B exit");
    assert_no_finding(crashed, "LE004");
}

static void a_holder_that_is_heard_from_again_was_not_robbed_in_silence(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("@1 A enter", "@2 A lose", "@3 B enter", "@4 B exit", "@5 A enter", "@6 A exit");
    assert_no_finding(run, "LE006");
}

static void a_fencing_token_is_not_used_twice(G_GNUC_UNUSED void **state)
{
    Checked by_another = check_script("A enter fence=7", "B enter fence=7");
    assert_verdict(by_another, CHECK, "fail");
    assert_finding(by_another, "LE005", LINES(1, 2));
    Checked after_an_exit = check_script("A enter fence=7", "A exit", "A enter fence=7");
    assert_verdict(after_an_exit, CHECK, "fail");
    assert_finding(after_an_exit, "LE005", LINES(1, 3));
    Checked repeated_grant = check_script("A enter fence=7", "A enter fence=7");
    assert_verdict(repeated_grant, CHECK, "pass");
    Checked lower_grant = check_script("A enter fence=7", "A enter fence=6");
    assert_verdict(lower_grant, CHECK, "fail");
}

static void an_entry_with_no_token_has_none_to_compare(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("@1 A enter fence=8", "@3 A exit", "@5 B enter", "@7 B exit");
    assert_verdict(run, CHECK, "pass");
}

static void tokens_fall_only_in_an_order_that_messages_or_times_show(G_GNUC_UNUSED void **state)
{
    Checked unordered = check_script("A enter fence=8", "A exit", "B enter fence=7", "B exit", MESSAGE(A, ping, B, ""));
    assert_verdict(unordered, CHECK, "inconclusive");
    Checked ordered = check_script("A enter fence=8", "A exit", MESSAGE(A, ping, B, ""), "B enter fence=7", "B exit");
    assert_verdict(ordered, CHECK, "fail");
    Checked within_skew =
        check_script("--skew 1s", "@1.000 A enter fence=8", "@1.010 A exit", "@1.020 B enter fence=7", "@1.030 B exit");
    assert_verdict(within_skew, CHECK, "pass");
}

static void tokens_with_no_times_are_not_excused_by_the_skew(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("--skew 1s", "A enter fence=8", "A exit", "B enter fence=7 file=1", "B exit file=1");
    assert_verdict(run, CHECK, "inconclusive");
    assert_finding(run, "LE005", LINES(1, 3));
}

static void a_use_before_any_entry_may_be_from_a_section_that_began_before_the_log(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("A use", "A exit");
    assert_int_not_equal(result_of(run, CHECK)->verdict, VERDICT_INCONCLUSIVE);
    assert_int_not_equal(result_of(run, CHECK)->verdict, VERDICT_FAIL);
}

static void a_use_after_a_doubtful_exit_still_follows_the_loss(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("@1 A enter", "@2 A lose", "@5 A request", "@6 A exit", "@7 A use");
    assert_verdict(run, CHECK, "fail");
    assert_finding(run, "LE002", LINES(2, 5));
}

static void another_process_speaking_is_no_word_from_the_holder(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("@1 A enter", "@2 A lose", "@3 B enter", "@4 B exit");
    assert_verdict(run, CHECK, "inconclusive");
    assert_finding(run, "LE006", LINES(2, 3));
}

static void a_second_loss_is_no_word_from_the_holder(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("@1 A enter lock=x", "@1 A enter lock=y", "@2 A lose lock=x", "@3 A lose lock=y",
                               "@4 B enter lock=x");
    assert_verdict(run, CHECK, "inconclusive");
    assert_int_equal(result_of(run, CHECK)->count, 2);
}

static void a_use_within_the_skew_of_an_entry_may_have_come_before_it(G_GNUC_UNUSED void **state)
{
    Checked run = check_script("@1.000 A enter", "@1.100 C use", "@2.000 A exit");
    assert_verdict(run, CHECK, "inconclusive");
    assert_finding(run, "LE003", LINES(1, 2));
}

static void true_line_order_settles_a_release_of_anothers_lock(G_GNUC_UNUSED void **state)
{
    Checked declared = check_script("--order line", "A enter", "B exit", "A exit");
    assert_verdict(declared, CHECK, "fail");
    assert_finding(declared, "LE004", LINES(1, 2, 3));
    Checked undeclared = check_script("A enter", "B exit", "A exit");
    assert_verdict(undeclared, CHECK, "inconclusive");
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
        cmocka_unit_test(a_declared_lease_runs_from_the_entry),
        cmocka_unit_test(the_declared_skew_covers_a_deadline_from_another_clock),
        cmocka_unit_test(losing_the_lock_after_the_lease_is_no_act),
        cmocka_unit_test(messages_after_the_lease_are_no_use_of_the_lock),
        cmocka_unit_test(late_exits_do_not_excuse_a_late_use),
        cmocka_unit_test(an_act_that_may_not_have_happened_accuses_nobody),
        cmocka_unit_test(a_draft_leaves_every_fault_of_ownership_open),
        cmocka_unit_test(an_overrun_cites_the_entry_of_the_next_holder),
        cmocka_unit_test(a_late_release_cites_the_holder_that_it_takes_the_lock_from),
        cmocka_unit_test(a_new_request_after_a_loss_may_have_lost_its_entry),
        cmocka_unit_test(a_doubtful_use_does_not_hide_a_sure_one),
        cmocka_unit_test(a_hold_with_no_end_may_have_been_over_before_anothers_release),
        cmocka_unit_test(a_holder_that_is_heard_from_again_was_not_robbed_in_silence),
        cmocka_unit_test(a_fencing_token_is_not_used_twice),
        cmocka_unit_test(an_entry_with_no_token_has_none_to_compare),
        cmocka_unit_test(tokens_fall_only_in_an_order_that_messages_or_times_show),
        cmocka_unit_test(tokens_with_no_times_are_not_excused_by_the_skew),
        cmocka_unit_test(a_use_before_any_entry_may_be_from_a_section_that_began_before_the_log),
        cmocka_unit_test(a_use_after_a_doubtful_exit_still_follows_the_loss),
        cmocka_unit_test(another_process_speaking_is_no_word_from_the_holder),
        cmocka_unit_test(a_second_loss_is_no_word_from_the_holder),
        cmocka_unit_test(a_use_within_the_skew_of_an_entry_may_have_come_before_it),
        cmocka_unit_test(true_line_order_settles_a_release_of_anothers_lock),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
