format: 1
id: commissioned
claim: >-
  On commissioned PCM tiles behind 1 ohm wires, with a 5% spread of the ADCs' gains, 16 faults and 2% noise, adaptive reaches
  F1 0.95 within 16 reads.
study:
  kind: table
  methods: [omp, bayes, adaptive]
  baseline: commissioned
  cell: pcm
  wire-ohms: 1
  adc-gain-spread: 5%
  faults: [16]
  noise: [2%]
  reads: 16
  instances: 120
clauses:
  - {id: f1, role: pass, metric: f1, where: {method: adaptive}, compare: ">=", threshold: 0.95}
  - {id: floor, role: kill, metric: f1, where: {method: adaptive}, compare: "<", threshold: 0.85}
