format: 1
id: loop-adaptive-v2
supersedes: loop-adaptive
claim: >-
  At 4% noise adaptive finds 95% of each wave's new visible faults, on at most 0.08 of full readout's reads overall,
  and over the five waves its accuracy is equivalent to the oracle's within 0.5 points.
study: {kind: loop, methods: [oracle, adaptive], noise: [4%], data: cifar-10-batches-bin, images: 3000}
clauses:
  - {id: recall, role: pass, metric: recall, where: {method: adaptive}, aggregate: min, compare: ">=", threshold: 0.95}
  - {id: reads, role: pass, metric: read_share, where: {method: adaptive}, aggregate: mean, compare: "<=", threshold: 0.08}
  - id: matches-oracle
    role: pass
    metric: accuracy
    where: {method: adaptive}
    minus: {method: oracle}
    match_on: [wave]
    aggregate: mean
    within: 0.5
  - {id: floor, role: kill, metric: recall, where: {method: adaptive}, aggregate: min, compare: "<", threshold: 0.9}
