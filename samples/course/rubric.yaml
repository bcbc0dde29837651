# Any option of `locktrace check` may stand here, without its dashes.
algorithm: ricart-agrawala
ending: complete # the runs finished, so a request that was never served has starved
processes: 3

entries: 2 # by each process, in each run
evidence: causal # messages must order the sections, so leaving them out of the log hides no race
points:
  mutual-exclusion: 50
  starvation-freedom: 30
  message-bounds: 20
partial-credit:
  weak-evidence: 50% # for sections that only the clock keeps apart
limits: {time: 10s, size: 20MB}
