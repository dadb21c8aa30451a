id: simulated
claim: The simulated tiles are mapped.
study: {kind: table, methods: [omp], faults: 2, noise: 1%, tile: 16, instances: 8, reads: 16}
clauses:
  - {id: good, role: pass, metric: f1, compare: ">=", threshold: 0.5}
  - {id: bad, role: kill, metric: f1, compare: "<", threshold: 0.2}
