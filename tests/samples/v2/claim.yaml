format: 1
id: first-bayes
claim: The first revision of bayes finds two faults in eight reads.
study: {kind: table, methods: [omp, bayes, adaptive], tile: 32, faults: 2, noise: 0.5%, reads: 8, instances: 24, weights: "normal:0.3"}
clauses: [{id: f1, role: pass, metric: f1, where: {method: bayes}, compare: ">=", threshold: 0.5}]
