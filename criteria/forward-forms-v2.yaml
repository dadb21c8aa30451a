format: 1
id: forward-forms-v2
supersedes: forward-forms
claim: On the bundled tiles, both forward forms need fewer reads than omp-forward in each of the 12 published cells, even with OMP's calibration reads left out.
study: {kind: table, methods: [omp-forward, omp-forward-tuned, bayes-forward, adaptive-forward], forward-only: true}
clauses:
  - id: ratio
    role: pass
    metric: reads
    where: {method: [bayes-forward, adaptive-forward]}
    relative_to: {method: omp-forward}
    match_on: [noise, faults]
    aggregate: max
    compare: "<"
    threshold: 1
  - {id: floor, role: kill, metric: f1, where: {method: [bayes-forward, adaptive-forward]}, aggregate: min, compare: "<", threshold: 0.85}
