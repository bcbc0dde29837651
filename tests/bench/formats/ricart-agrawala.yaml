name: bench-ricart-agrawala
description: The merged log of processes that run Ricart-Agrawala.
prefix: '^(?<time>\S+) (?<process>\S+) clock=(?<clock>\d+) '
rules:
  - {match: 'sent (?<message>\w+) to (?<peer>\S+)(?: ts=(?<stamp>\d+))?', event: send}
  - {match: 'received (?<message>\w+) from (?<peer>\S+)(?: ts=(?<stamp>\d+))?', event: receive}
  - {match: 'requesting the critical section ts=(?<stamp>\d+)', event: request}
  - {match: 'entering the critical section', event: enter}
  - {match: 'leaving the critical section', event: exit}
assume: {algorithm: ricart-agrawala}
