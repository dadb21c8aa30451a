format: 1
id: wrong-belief-v2
supersedes: wrong-belief
claim: >-
  On year-old PCM pairs with IR drop, 16 faults and 16 reads, bayes and adaptive each lose at most 0.05 of F1 when the
  controller's belief about the high rail, the IR drop or the drift exponent is 20% too low or too high, or all three are.
study:
  kind: table
  methods: [omp, bayes, adaptive]
  faults: [16]
  reads: 16
  instances: 480
  chip: examples/beliefs/chip.yaml
  believed:
    - examples/beliefs/right.yaml
    - examples/beliefs/rails-low.yaml
    - examples/beliefs/rails-high.yaml
    - examples/beliefs/wires-low.yaml
    - examples/beliefs/wires-high.yaml
    - examples/beliefs/drift-low.yaml
    - examples/beliefs/drift-high.yaml
    - examples/beliefs/all-low.yaml
    - examples/beliefs/all-high.yaml
clauses:
  - {id: small-loss, role: pass, metric: f1, where: {method: [bayes, adaptive]}, match_on: [method],
     minus: {believed: examples/beliefs/right.yaml}, aggregate: min, bound: lower, compare: ">=", threshold: -0.05}
  - {id: large-loss, role: kill, metric: f1, where: {method: [bayes, adaptive]}, match_on: [method],
     minus: {believed: examples/beliefs/right.yaml}, aggregate: min, bound: upper, compare: "<", threshold: -0.05}
  - {id: published-decoder, role: report, metric: f1, where: {method: omp}, match_on: [method],
     minus: {believed: examples/beliefs/right.yaml}, aggregate: min}
