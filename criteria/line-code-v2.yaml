format: 1
id: line-code-v2
supersedes: line-code
claim: >-
  The Wei-Roth code on its own terms reaches a line F1 of 0.9 on 3 of 4 fault counts, at both 1% and 2% noise.
replicates: "Yadav 2026, e5_weiroth_fair.yaml (published: INCONCLUSIVE)"
study: {kind: table, methods: [wei-roth-line], faults: [1, 4, 16, 64], noise: [1%, 2%], weights: "normal:0.3"}
clauses:
  - id: line-f1
    role: pass
    note: This is the study's E5-own-terms, with normal noise in place of bounded. Its clauses on cell decoders are left out.
    metric: f1
    in_every: [noise]
    at_least: 3
    compare: ">="
    threshold: 0.9
