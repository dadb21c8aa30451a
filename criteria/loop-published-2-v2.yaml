format: 1
id: loop-published-2-v2
supersedes: loop-published-2
claim: >-
  At 2% noise the published controller finds 90% of each wave's new visible faults, on at most 0.25 of full readout's
  reads, and ends within 0.5 points of the oracle. Nothing is retrained.
replicates: "Yadav 2026, x_loop.yaml (published: PASS)"
study: {kind: loop, methods: [oracle, omp-forward], noise: [2%], data: cifar-10-batches-bin, images: 2000}
clauses:
  - {id: reads, role: pass, metric: read_share, where: {method: omp-forward}, aggregate: mean, compare: "<=", threshold: 0.25}
  - {id: near-oracle, role: pass, metric: accuracy, where: {method: omp-forward, wave: 5}, minus: {method: oracle}, match_on: [wave],
     compare: ">=", threshold: -0.5, note: "This is the sparse regime. The study's other clauses rest on retraining."}
  - {id: far-below, role: kill, metric: accuracy, where: {method: omp-forward, wave: 5}, minus: {method: oracle}, match_on: [wave],
     compare: "<", threshold: -2}
  - {id: recall, role: kill, metric: recall, where: {method: omp-forward}, aggregate: min, compare: "<", threshold: 0.9}
  - {id: matches-oracle, role: report, metric: accuracy, where: {method: omp-forward}, minus: {method: oracle},
     match_on: [wave], aggregate: mean, bound: lower}
