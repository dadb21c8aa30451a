format: 1
id: drift-rank1-cifar100
claim: >-
  On CIFAR-100, the rank-1 form of M4 beats the study's B8 by 1 point at 3 of 4 ages. The study needs this on both
  data sets, and a kill on either ends its claim.
replicates: "Yadav 2026, a_deploy.yaml (published: KILL, on CIFAR-100)"
study:
  kind: drift
  data: cifar-100-binary
  weights: cifar100-seed1.safetensors
  methods: [programmed, b8-least-squares, m4-rank1]
  images: 300
clauses:
  - {id: lead, role: pass, metric: accuracy, where: {method: m4-rank1}, minus: {method: b8-least-squares},
     match_on: [scenario, age_seconds], aggregate: mean, in_groups: [age_seconds], at_least_groups: 75%,
     compare: ">=", threshold: 1}
  - {id: sure-lead, role: pass, metric: accuracy, where: {method: m4-rank1}, minus: {method: b8-least-squares},
     match_on: [scenario, age_seconds], aggregate: mean, in_groups: [age_seconds], at_least_groups: 75%,
     bound: lower, compare: ">", threshold: 0, note: "The interval is over images, and the study's over checkpoints."}
  - {id: never-ahead, role: kill, metric: accuracy, where: {method: m4-rank1}, minus: {method: b8-least-squares},
     match_on: [scenario, age_seconds], aggregate: mean, in_every: [age_seconds], bound: lower, compare: "<=", threshold: 0}
  - {id: mean-lead, role: report, metric: accuracy, where: {method: m4-rank1}, minus: {method: b8-least-squares},
     match_on: [scenario, age_seconds], aggregate: mean, bound: lower}
