format: 1
id: aged-drift-model-v2
supersedes: aged-drift-model
claim: >-
  On year-old PCM pairs with 1/f noise and 8-bit converters, 16 faults and 2% noise, adaptive reaches F1 0.9 within 16 reads
  against the drift model.
study:
  kind: table
  methods: [omp, bayes, adaptive]
  faults: [16]
  noise: [2%]
  reads: 16
  instances: 960
  encoding: pair
  cell: pcm
  flicker-noise: true
  age: 1y
  dac-bits: 8
  adc-bits: 8
  baseline: drift-model
clauses:
  - {id: f1, role: pass, metric: f1, where: {method: adaptive}, compare: ">=", threshold: 0.9}
  - {id: published-decoder, role: report, metric: f1, where: {method: omp}}
  - {id: floor, role: kill, metric: f1, where: {method: adaptive}, compare: "<", threshold: 0.8}
