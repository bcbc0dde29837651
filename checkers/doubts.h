/* What several checks say when they leave a finding inconclusive. */
#pragma once

#define DRAFTED_DOUBT                                                                                         \
    "The format is a guess, and may have misread a line or missed a restart. A format file would settle it; " \
    "`locktrace format draft` writes one to correct."

#define ORDER_DOUBT                                                                                         \
    "The log does not make this order sure. --skew 0 declares that all its times come from one clock, and " \
    "--order line that its lines are in true order."

#define MAYBE_DOUBT "One of these steps may not have taken effect."

#define RETRY_DOUBT "It asked a second time, so it may have given up in between, on a line that is lost."
