/* Shorthands for scripts in which processes exchange messages. */
#pragma once

#include "checkers/replay.h"
#include "tests/support/script.h"

/* Each is two lines: a send and its receive. */
#define MESSAGE(from, kind, to, more) #from " send " #kind " " #to more, #to " receive " #kind " " #from more
#define STAMPED(from, kind, to, stamp) MESSAGE(from, kind, to, " stamp=" #stamp)
#define ASK(from, to, stamp) STAMPED(from, request, to, stamp)
#define WANT(from, to) MESSAGE(from, request, to, "")
#define REPLY(from, to) MESSAGE(from, reply, to, "")
#define RELEASE(from, to) MESSAGE(from, release, to, "")
#define TOKEN(from, to) MESSAGE(from, token, to, "")

#define assert_obeys(analysis)                                                          \
    do {                                                                                \
        assert_verdict(analysis, "protocol", "pass");                                   \
        assert_verdict(analysis, "message-bounds", "pass");                             \
        assert_true(result_of(analysis, "queue-consistency")->verdict <= VERDICT_PASS); \
    } while (0)

#define assert_fails(analysis, check, code, lines) \
    do {                                           \
        assert_verdict(analysis, check, "fail");   \
        assert_finding(analysis, code, lines);     \
    } while (0)
