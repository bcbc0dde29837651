name: billing
description: The billing service's own log, one file a host.
prefix: '^(?<time>\S+ \S+) \w+ '
rules:
  - {match: 'waiting for (?<lock>\S+)', event: request}
  - {match: 'locked (?<lock>\S+) for (?<lease>\S+)', event: enter}
  - {match: 'wrote (?<lock>\S+) row', event: use}
  - {match: 'unlocking (?<lock>\S+)', event: exit}
