#include "checkers/doubts.h"

/* The head of a DoubtTest. Most use only some of the arguments. */
#define TEST(name) \
    bool name(Uncertainty *log G_GNUC_UNUSED, const Basis *basis G_GNUC_UNUSED, uint32_t at G_GNUC_UNUSED)

static TEST(has_unread_entry)
{
    return log->unread_entry;
}

static TEST(has_same_name)
{
    return log->same_name;
}

static TEST(has_unsure_hold)
{
    return log->unsure_hold;
}

static TEST(has_unsure_day)
{
    return log->unsure_day;
}

static TEST(has_hold_on_unsure_day)
{
    return day_may_hide_overlap(log);
}

static TEST(may_hide_restart)
{
    return log->drafted && log->timing->steps.events->len;
}

static TEST(are_steps_guessed)
{
    return log->steps_guessed || may_hide_restart(log, basis, at);
}

static TEST(is_drafted)
{
    return log->unsure & (1U << UNSURE_MESSAGES | 1U << UNSURE_COUNTS) || are_steps_guessed(log, basis, at);
}

static TEST(are_sections_guessed)
{
    return log->unsure & 1U << UNSURE_SECTIONS;
}

static TEST(has_unread_message)
{
    return log->unsure & 1U << UNSURE_MESSAGES;
}

static TEST(is_algorithm_guessed)
{
    return log->order->options->algorithm == ALGORITHM_NONE;
}

static TEST(may_differ_in_lock)
{
    return may_be_two_locks(log, basis->events[0], basis->events[1]);
}

static TEST(has_two_lock_ids)
{
    return may_differ_in_id(log, basis->events[0], basis->events[1]);
}

static TEST(may_be_stalled_exit)
{
    return may_have_stalled(log, basis->exit, basis->exit_by);
}

static TEST(may_have_no_effect)
{
    return (log->order->trace->flags[basis->events[0]] | log->order->trace->flags[basis->events[1]]) & FLAG_MAYBE;
}

static TEST(is_cut_line)
{
    return at != NONE && log->order->trace->flags[at] & FLAG_CUT;
}

static TEST(is_split_log)
{
    return log->order->entries_apart;
}

#define DAY_IS_GUESSED "A day had to be guessed at {U}. A date on each line would settle it."

const DoubtRow doubt_table[DOUBT_KINDS] = {
    [DOUBT_UNREAD_ENTRY] =
        {"The first is {U}. If it is an entry or an exit, correct the line, or add a rule for it to a format file. If "
         "it does not matter, leave its file out with --exclude, or choose the locks to check with --lock.",
         has_unread_entry, ASSUMES_ENTRIES_READ, .pass_code = "ME009",
         .pass_message = "some lines that may be entries or exits were not read"},
    [DOUBT_SAME_NAME] = {"The first is {U}. It is a re-entry, or a second holder. Giving each holder its own "
                         "`process`, in the log or in a format file, would settle it.",
                         has_same_name, ASSUMES_ENTRIES_READ, .pass_code = "ME012",
                         .pass_message = "two holders may share one name, which would hide their overlap"},
    [DOUBT_UNSURE_HOLD] =
        {"The first is {U}. The logs of every node and client for the same period, with the token and "
         "milliseconds on each entry, would settle it.",
         has_unsure_hold, ASSUMES_ENTRIES_READ, .pass_code = "ME017",
         .pass_message = "the logs of this lock do not show that each hold was alone"},
    [DOUBT_HOLDS_DAY] = {DAY_IS_GUESSED, has_hold_on_unsure_day, ASSUMES_ENTRIES_READ, .pass_code = "ME018",
                         .pass_message = "the times have no date, and the log does not show the day of each hold"},
    [DOUBT_DAY] = {DAY_IS_GUESSED, has_unsure_day, ASSUMES_RIGHT_DAYS},
    [DOUBT_UNREAD_MESSAGE] =
        {"The format is a draft. It has no rule for such lines, or saw only the start of a long log: "
         "`locktrace format draft` says which, under `unsure`. A format file would settle it.",
         has_unread_message, ASSUMES_MESSAGES_READ, .pass_code = "MB009",
         .pass_message = "some messages may not have been read"},
    [DOUBT_DRAFT_SECTIONS] = {"The format is a guess, and may have taken the wrong lines for entering and leaving, or "
                              "two locks for one. `locktrace format draft` prints it, with the reason under `unsure`.",
                              are_sections_guessed, ASSUMES_RIGHT_SECTIONS},
    [DOUBT_DRAFT] =
        {"The format is a guess. It may have misread a line, or missed a restart or a kind of message. To settle it, "
         "save it with `locktrace format draft`, correct it, delete its `unsure` list, and pass it with --format.",
         is_drafted, ASSUMES_RIGHT_FORMAT},
    [DOUBT_DRAFT_STEPS] =
        {"The format is a guess. It may have misread a request, or missed a restart. To settle it, save it with "
         "`locktrace format draft`, correct it, delete its `unsure` list, and pass it with --format.",
         are_steps_guessed, ASSUMES_RIGHT_STEPS},
    [DOUBT_DRAFT_RESTART] = {"The format is a draft and a clock goes back, so an unmarked restart would look the "
                             "same.",
                             may_hide_restart, ASSUMES_ONE_RUN},
    [DOUBT_GUESSED_ALGORITHM] = {"The algorithm is a guess. To settle it, name the algorithm with --algorithm.",
                                 is_algorithm_guessed, ASSUMES_ALGORITHM},
    [DOUBT_TWO_LOCKS] = {"In this kind of log one name can mean two locks. If it means one, pass --scope run.",
                         may_differ_in_lock, ASSUMES_ONE_LOCK},
    [DOUBT_LOCK_IDS] = {"The lines have different ids beside the lock's name. If each id is a lock of its own, log the "
                        "name and the id as one `lock`. If they are all one lock, pass --scope run.",
                        has_two_lock_ids, ASSUMES_ONE_LOCK},
    [DOUBT_STALL] = {"The exit is logged after the release, and a process can pause between the two. A line from "
                     "inside the section would settle it. If it never pauses there, pass --stall 0.",
                     may_be_stalled_exit, ASSUMES_PROMPT_EXIT},
    [DOUBT_NO_EFFECT] = {"One of these steps may not have taken effect.", may_have_no_effect, ASSUMES_EFFECT},
    [DOUBT_CUT_LINE] =
        {"This is its file's last line, and it looks cut short. If it is whole, add a line end after it.", is_cut_line,
         ASSUMES_WHOLE_LINE},
    [DOUBT_SPLIT_LOG] = {"A process logs its entries in one file and its messages in another, so the order of its "
                         "steps is not sure. Logging both in one file would settle it.",
                         is_split_log, ASSUMES_STEP_ORDER},

    [DOUBT_DECLARED_SKEW] = {.explains = true},
    [DOUBT_STILL_RUNNING] = {.explains = true},
    [DOUBT_ORDER] = {"The log does not make this order sure. If all its times come from one clock, pass --skew 0. If "
                     "its lines are in true order, pass --order line."},
    [DOUBT_RETRY] = {"It asked a second time, so it may have given up in between, on a line that is lost.",
                     .lost_line = true},
    [DOUBT_LOST_ABORT] = {"Other waits for this lock were given up. This one may have been given up too, on a line "
                          "that is lost. The waiter's next line would settle it.",
                          .lost_line = true},
    [DOUBT_INFERRED_SECTIONS] = {"The sections are inferred from messages, and a missing or late line would move "
                                 "them. Logging each entry and exit would settle it."},
    [DOUBT_UNLOGGED_ARRIVAL] = {"One lost receive line would explain it, since a message that could have ordered "
                                "them may have arrived unlogged. Logs that run from the start until all messages "
                                "have arrived would settle it.",
                                .lost_line = true},
    [DOUBT_UNSHARED_QUEUES] = {"Lists of deferred replies, and tree nodes' queues, may differ in a correct run. If "
                               "these are Lamport's queues, pass --algorithm lamport."},
    [DOUBT_SHARED_HOLD] = {"{Q}'s hold is shared, so nothing is wrong if {P}'s enter line is lost.", .lost_line = true},
    [DOUBT_OPEN_HOLD] = {"A later use, renewal or exit by {Q} would show that it was still inside."},
    [DOUBT_NO_HOLDER] = {"Nobody else is seen to hold it then. {P}'s enter line may be lost, or from before the log "
                         "begins. Finding it would settle this.",
                         .lost_line = true},
    [DOUBT_UNKNOWN_ENDING] = {"If the run had finished, pass --ending complete, which makes this a failure. If the log "
                              "was cut short, pass --ending cut."},
    [DOUBT_CUT_ENDING] = {"The log is cut short, but that alone does not explain so long a wait. The waiter's next "
                          "line would settle it."},
    [DOUBT_LATE_CLOCK_LINE] = {"Another thread may have read the clock earlier and printed late. Printing under the"
                               " clock's own mutex would settle it.",
                               .lost_line = true},
    [DOUBT_TIME_GOES_BACK] = {"The line's time goes back too, so the lines may be out of order, or from two runs."},
    [DOUBT_LOST_START] = {"The clock is back where it began, so the process may have restarted and its start line "
                          "be lost.",
                          .lost_line = true},
    [DOUBT_LATE_SEND_CLOCK] = {"The send was printed late, perhaps with a later clock than it carried."},
    [DOUBT_STAMP_PASSED] = {"The receiver's clock is above the stamp that the message carried. The sender printed a "
                            "later clock than that stamp."},
    [DOUBT_OTHER_SEND] = {"Lines or messages may be missing between these two processes, so this may be another "
                          "message's send. An id on each message would settle it.",
                          .lost_line = true},
    [DOUBT_EARLY_RECEIVE_CLOCK] = {"On the receiver's next line, its clock is always above the sender's. So it may "
                                   "print a receive before it updates its clock. Printing afterwards would settle it."},
    [DOUBT_WAITER_LOG_ENDS] = {"The waiter's log ends too early to show that it was still waiting."},
    [DOUBT_UNLOGGED_REQUESTS] = {"Some of those entries have no request line, and may have been asked for first. "
                                 "Logging every request would settle it."},
    [DOUBT_ONE_SIDE_ONLY] = {"Logging both the send and the receive of each message would settle it."},
    [DOUBT_LEASE_SKEW] = {"The clocks can differ by that much. If the times come from one clock, pass --skew 0."},
    [DOUBT_LEASE_ZONE] = {"Give the zone of the lines with --zone. If they are in UTC, pass --zone UTC."},
    [DOUBT_LATE_RELEASE] = {"Exits are printed late, so the release itself may have been in time."},
    [DOUBT_UNLOGGED_RENEWAL] = {"The lease may have been extended with no line. If each extension has one, pass "
                                "--renewals logged."},
    [DOUBT_LOST_RENEWAL] = {"It renewed at a steady rate, and exactly one renewal is missing. That line may have "
                            "been lost.",
                            .lost_line = true},
    [DOUBT_ASKED_AGAIN] = {"It had asked again, so the line of a new entry may be lost.", .lost_line = true},
    [DOUBT_THREADS] = {"One of these processes takes other steps while it waits, so it may have threads that can go"
                       " on. Naming the thread as the process would settle it."},
    [DOUBT_WAITS_APART] =
        {"The waits are too close in time to be sure that they met. If the times come from one clock, pass --skew 0."},
    [DOUBT_LEASE_ENDS_CYCLE] = {"A lease will run out and break the cycle."},
    [DOUBT_NO_RELEASES] = {"The log shows no releases, so these locks may be free by now."},
    [DOUBT_SERVED_AFTER_LOG] = {"One waiter's log ends before the lock was taken, so it may have been served in "
                                "between."},
    [DOUBT_UNSEEN_DURATION] =
        {"None of that process's own lines shows that it lasted so long. A later line from it would settle it."},
    [DOUBT_LIMIT_SKEW] = {"That is only a little over the limit, and the clocks can differ by that much."},
    [DOUBT_ACTS_AS_HOLDER] = {"The waiter later acts as a holder, so its enter line may be lost.", .lost_line = true},
    [DOUBT_MAYBE_REQUEST] = {"The request may never have taken effect."},
    [DOUBT_UNREAD_LATER_LINE] = {"A later line of its log could not be read, and may have closed the request."},
    [DOUBT_NO_EXITS] = {"The log shows no exits, so one lost enter line would leave no trace."},
    [DOUBT_NO_ENTRIES] = {"No line at all was read as an entry, so the log or its format may not show them."},
    [DOUBT_HAS_PERMISSION] = {"The waiter later has its permission, so it may have entered with no line to show it."},
    [DOUBT_ONE_SIDED] = {"The log has no enter lines and lacks one side of some message, so an entry could leave no"
                         " trace."},
    [DOUBT_ONE_CONTENDER] = {"Add the logs of the other hosts or processes, and check that the format tells them "
                             "apart. If {P} is meant to be alone, pass --processes 1."},
    [DOUBT_LOST_MESSAGE] = {"Some messages lack a line or a peer, and one of them may have ordered the two. A log with "
                            "both lines of every message, each naming its peer, would settle it.",
                            .lost_line = true},
    [DOUBT_UNKNOWN_MESSAGE] =
        {"The log does not show which message gives permission, and `{Q}` is not a word that locktrace knows. If that "
         "is the one, call it `reply` or `token`, or map it under `values` in a format file."},
    [DOUBT_UNLOGGED_RELEASES] = {"No reply is ever deferred. That is a fault, unless the algorithm has release "
                                 "messages that are not logged. To settle it, pass --algorithm."},
    [DOUBT_NO_START] = {"Either its enter line is lost, or it has held the lock since before the log begins, together "
                        "with {Q}. A log that shows its entry would settle it.",
                        .lost_line = true},
    [DOUBT_HOLD_IDS] = {"No two processes use the same name, so each may be the id of one hold of the same lock. "
                        "Logging the lock's name as `lock` would settle it."},
    [DOUBT_SAME_PATH] = {"The two paths may be one file. Logging whole paths would settle it."},
    [DOUBT_OWN_LOCKS] = {"The format takes each process to have its own lock of this name, but processes wait for each "
                         "other at it. For oslo, --format oslo-lockutils-external with --lock would settle it."},
    [DOUBT_MANY_LATE_EXITS] = {"A late exit line would explain one such overlap, but this log has many. If its lines "
                               "are never late, pass --skew 0 and --stall 0."},
    [DOUBT_DOWNGRADE] = {"The writer also entered as a reader, and its first exit may have ended only its right to "
                         "write. Logging the `mode` of each exit would settle it."},
    [DOUBT_TASK_START] =
        {"A `start` line says that {P} restarted, and yet it ends its hold afterwards. If that line is "
         "the start of a task, call it `use`, or map it under `values` in a format file."},
    [DOUBT_UNSTATED_MODE] = {"Both may be readers: a request or an exit says `shared`, and its entry does not. Logging "
                             "the `mode` of each entry would settle it."},
    [DOUBT_SILENT_PEER] = {"Messages name {Q}, which has no lines of its own. Add its log. If it has another name in "
                           "its own lines, join the two under `values` in a format file."},
    [DOUBT_CLOCK_STEP] = {"A clock steps back near these lines, as when summer time ends, so one time can mean two "
                          "moments. Times in UTC would settle it, and so would --order line for one file in true "
                          "order."},
    [DOUBT_HEARTBEAT] = {"The line may be only a heartbeat. If it is, leave it out in the format. If {P} held the lock "
                         "before the log begins, a log that starts before its entry would settle it."},
    [DOUBT_MEANT_TIMEOUTS] = {"Look for a holder that keeps the lock, or for a reply that never comes. If waiters are "
                              "meant to give up, say how long a wait may be with --max-wait."},

    [DOUBT_INTERRUPTED] = {"A crash, an abort or an expired lease explains this, so it is not counted as a fault.",
                           .explains = true},
    [DOUBT_LATE_EXIT] = {"The exit may only have been printed late. Print it before handing the lock on. If the "
                         "program always prints it late, pass --exit late.",
                         .lost_line = true},
    [DOUBT_LOST_EXIT] = {"A missing exit line would explain this. A log that shows where the section ended would "
                         "settle it.",
                         .lost_line = true},
    [DOUBT_LOST_ENTER] = {"A missing enter line would explain this. A log with every entry and exit would settle "
                          "it.",
                          .lost_line = true},
    [DOUBT_LOST_RECEIVE] = {"A missing receive line would explain this, and the senders' logs cannot show that none is "
                            "missing. The whole log of every process, with --ending complete, would settle it.",
                            .lost_line = true},
    [DOUBT_LOST_SEND] = {"A missing send line would explain this, and the receivers' logs cannot show that none is "
                         "missing. The whole log of every process, with --ending complete, would settle it.",
                         .lost_line = true},
    [DOUBT_LATE_SEND] = {"Sends in this log are printed late or missing, so the order of its lines may mislead. "
                         "Printing each send before it is made would settle it.",
                         .lost_line = true},
    [DOUBT_LATE_START] = {"{P} may have asked before its log begins. A `start` line in that log would settle it."},
    [DOUBT_DOUBLE] = {"A line that was printed twice or out of place would explain this. An id on each message "
                      "would settle it.",
                      .lost_line = true},
    [DOUBT_UNDELIVERED] = {"Some of these messages never arrived, so this one may only replace one that was lost."},
    [DOUBT_PEER_DOWN] = {"{Q} may not have been running or taking part then. Its start, stop and crash lines would "
                         "settle it."},
    [DOUBT_UNORDERED] =
        {"Only the clocks put these entries in this order. If the times come from one clock, pass --skew 0."},
    [DOUBT_MISPAIRED] = {"Messages put these entries in this order, but lines are missing and may have been paired "
                         "wrongly. An id on each message would settle it.",
                         .lost_line = true},
    [DOUBT_UNNAMED] = {"{P} does not log who sent each request, so one may be another's. A peer on each receive "
                       "would settle it."},
    [DOUBT_RECOVERY] = {"A process had crashed before this, so it may be part of a recovery."},
    [DOUBT_OTHER_THREAD] = {"{P} may have chosen its stamp on one thread while another handled that request. A stamp "
                            "on each request would settle it."},
    [DOUBT_TO_SELF] = {"Messages that a process sends to itself would explain this. The peer's name on each message "
                       "would settle it."},
    [DOUBT_QUEUE_THREADS] = {"Threads may have printed these receives in the wrong order. Logging the queue each time "
                             "that a request joins it would settle it."},
    [DOUBT_UNCOUNTED] = {"These messages may belong to requests that the log does not show. Logging each request, and "
                         "both sides of each message, would settle it."},
    [DOUBT_TOKEN_BY_TIMES] = {"Clocks that differ, or a lost line, could explain this. Logging both the send and the "
                              "receive of each token would settle it."},
    [DOUBT_FOREIGN] = {"The log has kinds of message that this algorithm does not use, and they may explain this. "
                       "Check --algorithm, and the names that the format gives to messages."},
    [DOUBT_GAVE_UP] = {"No later step was judged. Check --algorithm."},
};

#define PRINT_PLAINLY \
    "Print a line such as `3 asks`, `3 enters` or `3 leaves` at each step, and nothing else like them."
#define NAME_KINDS "Starting each message with REQUEST, REPLY, RELEASE or TOKEN would settle it."

/* A recording has no format file to correct, so it is the program that must be plainer. */
static const char *const recorded_texts[DOUBT_KINDS] = {
    [DOUBT_UNREAD_ENTRY] = ("The first is {U}. " PRINT_PLAINLY),
    [DOUBT_SAME_NAME] = ("The first is {U}. It is a re-entry, or a second holder. Printing each holder's own name in "
                         "its lines would settle it."),
    [DOUBT_UNREAD_MESSAGE] = ("It is not clear what kind some of the recorded messages are. " NAME_KINDS),
    [DOUBT_DRAFT_SECTIONS] =
        ("The lines that were taken for entering and leaving may be the wrong ones, or be about two "
         "locks. " PRINT_PLAINLY),
    [DOUBT_DRAFT] = ("A message may have been taken for the wrong kind, or a line for a request. Print one line when a "
                     "process asks, and start each message with REQUEST, REPLY, RELEASE or TOKEN."),
    [DOUBT_DRAFT_STEPS] = ("The lines that were taken for asking may be the wrong ones. " PRINT_PLAINLY),
    [DOUBT_UNKNOWN_MESSAGE] = ("It is not clear which message gives permission. " NAME_KINDS),
};

static bool holds(Uncertainty *uncertainty, DoubtKind doubt, const Basis *basis, uint32_t at)
{
    Assumptions assumed = (ASSUMED_BY_DEFAULT | basis->assumes) & ~basis->does_not_assume;
    return doubt_table[doubt].undermines & assumed && doubt_table[doubt].holds(uncertainty, basis, at);
}

DoubtKind doubt_find(Uncertainty *uncertainty, const Basis *basis, uint32_t at)
{
    g_assert(basis->doubt < DOUBT_KINDS && basis->doubt != DOUBT_UNSEEN);
    g_assert(!(basis->does_not_assume & ~ASSUMED_BY_DEFAULT));
    if (basis->doubt || basis->harmless)
        return basis->doubt;
    for (DoubtKind doubt = NO_DOUBT + 1; doubt < DOUBT_IN_FINDING; doubt++)
        if (holds(uncertainty, doubt, basis, at))
            return doubt;
    return NO_DOUBT;
}

bool doubt_blocks_pass(Uncertainty *uncertainty, DoubtKind doubt, const Basis *basis)
{
    return doubt_table[doubt].pass_code && holds(uncertainty, doubt, basis, NONE);
}

static void append_place(GString *text, const Uncertainty *uncertainty, DoubtKind doubt)
{
    bool of_day = doubt == DOUBT_DAY || doubt == DOUBT_HOLDS_DAY;
    const Remark *remark = of_day                       ? uncertainty->unsure_day
                           : doubt == DOUBT_SAME_NAME   ? uncertainty->same_name
                           : doubt == DOUBT_UNSURE_HOLD ? uncertainty->unsure_hold
                                                        : uncertainty->unread_entry;
    g_string_append(text, remark->file ? remark->file : "a line");
    if (remark->line)
        g_string_append_printf(text, ":%u", remark->line);
    if (of_day || doubt == DOUBT_UNSURE_HOLD)
        g_string_append_printf(text, ": %s", remark->text);
}

char *doubt_sentence(const Uncertainty *uncertainty, DoubtKind doubt, const Basis *basis, uint32_t at)
{
    const char *form = uncertainty->recorded && recorded_texts[doubt] ? recorded_texts[doubt] : doubt_table[doubt].text;
    if (!form)
        return NULL;
    GString *text = g_string_new(NULL);
    for (const char *next = form; *next; next += *next == '{' ? 3 : 1) {
        if (*next != '{')
            g_string_append_c(text, *next);
        else if (next[1] == 'P')
            g_string_append(text, basis->process ? basis->process : trace_process_name(uncertainty->order->trace, at));
        else if (next[1] == 'Q')
            g_string_append(text, basis->peer);
        else
            append_place(text, uncertainty, doubt);
    }
    return g_string_free(text, false);
}
