algorithm: ricart-agrawala
ending: complete
evidence: causal
points: {mutual-exclusion: 50, starvation-freedom: 30, message-bounds: 20}
