format: 1
id: aged-last-check-v2
supersedes: aged-last-check
claim: >-
  On year-old PCM pairs with 1/f noise and 8-bit converters, 16 faults and 2% noise, bayes reaches F1 0.88 within 16 reads
  against a check 7 days earlier.
study:
  kind: table
  methods: [omp, bayes]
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
  baseline: last-check
  check-interval: 7d
clauses:
  - {id: f1, role: pass, metric: f1, where: {method: bayes}, compare: ">=", threshold: 0.88}
  - {id: published-decoder, role: report, metric: f1, where: {method: omp}}
  - {id: floor, role: kill, metric: f1, where: {method: bayes}, compare: "<", threshold: 0.8}
