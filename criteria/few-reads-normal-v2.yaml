format: 1
id: few-reads-normal-v2
supersedes: few-reads-normal
claim: >-
  In each of the 12 published cells on normal:0.3 tiles, at F1 0.9 and with every read charged,
  adaptive and bayes need fewer reads than OMP with the same freedom of design.
study: {kind: table, methods: [omp-tuned, bayes, adaptive], charge-calibration: true, weights: "normal:0.3"}
clauses:
  - id: ratio
    role: pass
    metric: reads
    where: {method: [bayes, adaptive]}
    relative_to: {method: omp-tuned}
    match_on: [noise, faults]
    below_bar: infinite
    aggregate: max
    compare: "<"
    threshold: 1
  - {id: floor, role: kill, metric: f1, where: {method: [bayes, adaptive]}, aggregate: min, compare: "<", threshold: 0.85}
