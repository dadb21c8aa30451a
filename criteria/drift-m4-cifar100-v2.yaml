format: 1
id: drift-m4-cifar100-v2
supersedes: drift-m4-cifar100
claim: >-
  On CIFAR-100, ideal M4 ends within 0.5 points of the programmed network, and beats the study's B8 by 2 points at 3
  of 4 ages, within 16 reads a tile.
replicates: "Yadav 2026, a_bnfold.yaml (published: PASS)"
study:
  kind: drift
  data: cifar-100-binary
  weights: cifar100-seed1.safetensors
  methods: [programmed, b8-least-squares, m4-ideal]
  images: 300
clauses:
  - {id: restored, role: pass, metric: accuracy_change, where: {method: m4-ideal}, aggregate: median, compare: ">=", threshold: -0.5}
  - {id: budget, role: pass, metric: max_reads, where: {method: m4-ideal}, aggregate: max, compare: "<=", threshold: 16}
  - {id: lead, role: pass, metric: accuracy, where: {method: m4-ideal}, minus: {method: b8-least-squares},
     match_on: [scenario, age_seconds], aggregate: mean, in_groups: [age_seconds], at_least_groups: 75%,
     compare: ">=", threshold: 2}
  - {id: sure-lead, role: pass, metric: accuracy, where: {method: m4-ideal}, minus: {method: b8-least-squares},
     match_on: [scenario, age_seconds], aggregate: mean, in_groups: [age_seconds], at_least_groups: 75%,
     bound: lower, compare: ">", threshold: 0, note: "The interval is over images, and the study's over checkpoints."}
  - {id: never-ahead, role: kill, metric: accuracy, where: {method: m4-ideal}, minus: {method: b8-least-squares},
     match_on: [scenario, age_seconds], aggregate: mean, in_every: [age_seconds], bound: lower, compare: "<=", threshold: 0}
  - {id: harm, role: kill, metric: accuracy, where: {method: m4-ideal, scenario: iid}, minus: {method: b8-least-squares},
     match_on: [scenario, age_seconds], aggregate: mean, compare: "<", threshold: -0.3}
  - {id: mean-lead, role: report, metric: accuracy, where: {method: m4-ideal}, minus: {method: b8-least-squares},
     match_on: [scenario, age_seconds], aggregate: mean, bound: lower}
