format: 1
id: one-setting-v2
supersedes: one-setting
claim: With one stopping threshold for all 12 published cells on the bundled tiles, adaptive reaches F1 0.9 in each, on at most 63 reads in all.
study: {kind: table, methods: [adaptive], one-design: true, instances: 240}
clauses:
  - {id: reads, role: pass, metric: reads, aggregate: sum, compare: "<=", threshold: 63}
  - {id: floor, role: kill, metric: f1, aggregate: min, compare: "<", threshold: 0.85}
