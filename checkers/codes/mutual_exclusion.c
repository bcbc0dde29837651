#include "checkers/codes.h"

const Code exclusion_codes[] = {
    [ME_CONCURRENT] = {"ME001", "Two sections are concurrent",
                       "No chain of messages leads from either section's exit to the other's entry, although the log "
                       "shows both sides of the messages that pass permission. Nothing kept the two apart, so another "
                       "schedule would overlap them even if this one did not.",
                       "A reply or the token is sent while inside; a process enters before it has every reply; both "
                       "sides of a tie win; a token is kept after it is sent, or several processes start with one.",
                       "Make each entry wait for a message that the previous holder sends only after it leaves. Pass "
                       "--algorithm to see the first wrong step."},
    [ME_OVERLAP] =
        {"ME002", "Two sections overlap on the clock",
         "Two processes held one lock at the same time, by more than a tick of the clock and the clocks' "
         "skew could undo.",
         "The test for a free lock and the taking of it are two steps; a failed try is taken for a success; the lock "
         "expired; the processes locked different things under one name; the hosts' clocks or zones differ.",
         "Take the lock in one atomic step, check the result, and make sure that both processes use the same lock. If "
         "the clocks differ, say so with --skew. If the zones differ, give them with --zone."},
    [ME_LINES_OVERLAP] = {"ME003", "Two sections interleave in one file",
                          "One process's entry is printed between another's entry and exit. It fails only with --order "
                          "line, or if one coordinator printed both, since lines can reach a file out of order.",
                          "A real overlap; buffered output; or an exit that is printed after the lock is released.",
                          "Print the exit before releasing the lock, flush each line, and add times. Pass --order line "
                          "if the file is in true order."},
    [ME_WITHIN_SKEW] =
        {"ME004", "Two sections overlap by less than the clocks can differ",
         "The sections overlap on the clock, but moving one clock a little would separate them. Within a declared "
         "--skew this is only a note.",
         "Clocks of different hosts; coarse times; an exit that is printed after the lock is released; or a real, "
         "short overlap.",
         "Pass --skew 0 if the lines share one clock. Logging sends and receives settles it whatever the clocks say."},
    [ME_SAME_TICK] = {"ME005", "Two sections fall in one tick",
                      "A section is shorter than a tick of the clock and shares that tick with another, and neither "
                      "messages nor line order separate them.",
                      "Times in whole seconds, or very short sections.",
                      "Log times to the microsecond, or log sends and receives."},
    [ME_NO_END] = {"ME006", "An entry follows a section that has no end",
                   "The log does not show the previous holder leaving, and no lease, crash or restart accounts for "
                   "that. So the log cannot tell a crash from two holders at once.",
                   "The holder was killed; its log stops early; exits are not logged, or the format does not match "
                   "them; or it really kept the lock.",
                   "Log exits, and log `use` while holding. Pass --lease if locks expire."},
    [ME_NO_EVIDENCE] = {"ME007", "Nothing orders a lock's sections",
                        "Several processes entered, but messages do not order their sections, some have no times, and "
                        "their lines are not interleaved in one file.",
                        "One file for each process, with no times or only logical clocks.",
                        "Add a time to each line, or log sends and receives."},
    [ME_EXIT_UNSURE] = {"ME008", "An overlap depends on when an exit took effect",
                        "The holder sent a message just before it printed its exit. If that message handed the lock on "
                        "after the work was done, the sections do not overlap.",
                        "The exit is printed after the unlock call; or the lock really is handed on too early.",
                        "Print the exit before unlocking. If the program always prints it late, pass --exit late."},
    [ME_UNREAD] = {"ME009", "Lines that may be entries were not read",
                   "Some lines seem to be about taking or leaving a lock, but the format does not read them as events. "
                   "The sections that they show were not checked.",
                   "A line is damaged; the format has no rule for this kind of line; a server's log has a command "
                   "whose effect on a lock is not known.",
                   "Read the line that the finding names. If it is an entry or an exit, correct it, or add a rule for "
                   "it to a format file. If it does not matter, add a rule that has only `match`. If it is about "
                   "another lock, choose the locks to check with `--lock`."},
    [ME_ONE_CONTENDER] = {"ME010", "Only one process wanted the lock",
                          "No other process entered, asked or was refused, so the run did not test the lock.",
                          "Only one host's log was given; the format reads all lines as one process; the test let one "
                          "process do all the work.",
                          "Give every process's log, and check the `process` field with `locktrace format test`. If "
                          "one process is all there is, pass `--processes 1`."},
    [ME_CLOCK_STEP] = {"ME011", "The clock steps back inside a section",
                       "A section ends at an earlier time than it began, so times cannot show that nobody else entered "
                       "meanwhile.",
                       "Local times at the end of summer time; a clock that was corrected; two runs in one file.",
                       "Log times in UTC, or log sends and receives. Pass `--order line` for one file in true order."},
    [ME_SAME_NAME] = {"ME012", "Two holders may share one name",
                      "A process enters while it holds the lock, and the lines do not show whether that is a re-entry "
                      "or another holder.",
                      "The lines name no process; containers or threads all log the same name; or a prefix that names "
                      "them was not understood.",
                      "Log a `process` that is different for each holder, or capture it in a format file. If each file "
                      "is one process whose lock is re-entrant, give the format `defaults: {process: '{file}'}`."},
    [ME_SILENT_HOLDER] =
        {"ME013", "A process may have entered unseen",
         "A reply or the token went to a process whose log is not there, so its sections were not checked. Or a "
         "process's first line shows it holding the lock, after the same file has shown another's entry. Or a process "
         "asks and then releases, with no grant or entry in between.",
         "Its log was not given; it goes by another name in its own lines; its enter line is lost, or is from before "
         "the log begins.",
         "Give its log, starting before its entry, or join the two names under `values: {process: ...}` in the format "
         "file."},
    [ME_OVER_CAPACITY] =
        {"ME014", "A semaphore has more holders than its capacity",
         "More processes held the semaphore at once than it allows. The clock or the order of the lines shows it, or "
         "no chain of messages orders any two of their sections.",
         "A holder was paused past its lease; a permit was given back twice; the count is read and written in two "
         "steps; or the capacity is not what you gave.",
         "Check the capacity. Renew each permit, stop work when one runs out, and give each permit back once."},
    [ME_CAPACITY_UNKNOWN] =
        {"ME015", "A semaphore's capacity is not known",
         "The lines call the lock a semaphore, and it had several holders at once. They do not say how many it admits, "
         "or they disagree.",
         "The capacity is not logged; it was changed during the run; or the clients have different settings.",
         "Pass `--capacity N` or `--capacity LOCK=N`, or log `capacity` with each entry."},
    [ME_TWO_SPELLINGS] =
        {"ME016", "Two names may be one lock",
         "Two processes held two locks at once, and one path ends with the other, as `/srv/a.lock` does with `a.lock`. "
         "Or the names are under the key `lock_id`, and no two processes use the same one. Or each is taken for one "
         "process's own lock, and yet the processes wait for each other.",
         "One program logs the whole path, and another the path from its own folder; or they are two files. A "
         "`lock_id` may be new for each hold.",
         "Log whole paths or the lock's name, or give both locks their true names under `values: {lock: ...}` in a "
         "format file."},
    [ME_VIEWS_UNSURE] =
        {"ME017", "Several logs of one lock do not settle a hold",
         "A server's log was read with its clients' logs, or with those of other servers. Every line was read, but for "
         "one hold the logs disagree, or cannot be matched. It may have overlapped another hold.",
         "The logs cover different periods or locks; a client's times are rough or missing; the log of a Redlock node "
         "is missing; one client is in two logs; another client released the lock.",
         "Give every node's and every client's log once, for the same period. Log times in milliseconds, and the "
         "lock's "
         "token on each entry."},
    [ME_DAY_UNSURE] =
        {"ME018", "The day of a hold is not known",
         "The times have no date, and the other lines do not show on which day each hold lies. On another day, it may "
         "have overlapped another hold.",
         "One log covers more days than another; a log is silent overnight; several logs were pasted into one file.",
         "Log the date with each time. Or give each process's log as a file of its own, and cut them all to the same "
         "period."},
    {0},
};
