format: 1
id: uneven-drift-v2
supersedes: uneven-drift
claim: >-
  On year-old PCM pairs that age unevenly, with 1/f noise, 8-bit converters, 16 faults and 2% noise, adaptive reaches F1 0.88
  and bayes 0.85 within 16 reads. Neither is told of the uneven drift.
study:
  kind: table
  methods: [omp, omp-tuned, bayes, adaptive]
  scenario: ["gradient:2", "hotspot:2"]
  faults: [16]
  noise: [2%]
  reads: 16
  instances: 240
  encoding: pair
  cell: pcm
  flicker-noise: true
  age: 1y
  dac-bits: 8
  adc-bits: 8
clauses:
  - {id: adaptive, role: pass, metric: f1, where: {method: adaptive}, aggregate: min, compare: ">=", threshold: 0.88}
  - {id: bayes, role: pass, metric: f1, where: {method: bayes}, aggregate: min, compare: ">=", threshold: 0.85}
  - {id: floor, role: kill, metric: f1, where: {method: adaptive}, aggregate: min, compare: "<", threshold: 0.8}
