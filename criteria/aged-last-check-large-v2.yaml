format: 1
id: aged-last-check-large-v2
supersedes: aged-last-check-large
claim: >-
  On year-old PCM pairs with 1/f noise and 8-bit converters, 16 faults and 2% noise, bayes reaches F1 0.93 within 16 reads
  against a check 7 days earlier, on deviations of 0.25 or more.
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
  visible: 0.25
clauses:
  - {id: f1, role: pass, metric: f1, where: {method: bayes}, compare: ">=", threshold: 0.93}
  - {id: published-decoder, role: report, metric: f1, where: {method: omp}}
  - {id: floor, role: kill, metric: f1, where: {method: bayes}, compare: "<", threshold: 0.8}
