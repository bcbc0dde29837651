name: bench-locks
description: One lock server's log of its clients.
prefix: '^(?<time>\S+) \w+ (?<process>\S+) '
rules:
  - {match: 'awaiting lock (?<lock>\S+)', event: request}
  - {match: 'acquired lock (?<lock>\S+)', event: enter}
  - {match: 'released lock (?<lock>\S+)', event: exit}
assume: {skew: 0}
