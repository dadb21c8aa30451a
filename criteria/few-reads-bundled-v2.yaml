format: 1
id: few-reads-bundled-v2
supersedes: few-reads-bundled
claim: >-
  Summed over the 12 published cells on the bundled tiles, each at F1 0.9 and with every read charged,
  adaptive needs at most 79 reads and bayes at most 125.
study: {kind: table, methods: [omp-tuned, bayes, adaptive], charge-calibration: true}
clauses:
  - {id: adaptive, role: pass, metric: reads, where: {method: adaptive}, aggregate: sum, compare: "<=", threshold: 79}
  - {id: bayes, role: pass, metric: reads, where: {method: bayes}, aggregate: sum, compare: "<=", threshold: 125}
  - {id: omp-tuned, role: report, metric: reads, where: {method: omp-tuned}, aggregate: sum, below_bar: as-is}
  - {id: floor, role: kill, metric: f1, where: {method: [bayes, adaptive]}, aggregate: min, compare: "<", threshold: 0.85}
