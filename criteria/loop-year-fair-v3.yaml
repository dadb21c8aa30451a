format: 1
id: loop-year-fair-v3
supersedes: loop-year-fair-v2
claim: >-
  Over a year on PCM pairs with 8-bit converters on the probes, monthly checks and faults reaching 0.3% of cells,
  adaptive with subspace with row gains keeps the accuracy after each quarter's last check within 1 point of the programmed network's,
  on at most 32 reads a tile a check. Remapping is also shown with a global gain, which any chip would apply.
study:
  kind: loop
  methods: [none, adaptive]
  corrections: [none, global-gain, subspace]
  reads: [14]
  cell: pcm
  encoding: pair
  dac-bits: 8
  adc-bits: 8
  fault-rate: 0.3%
  data: cifar-10-batches-bin
  images: 1500
  accuracy-every: 3
clauses:
  - id: accuracy
    role: pass
    metric: accuracy_loss
    where: {method: adaptive, correction: subspace, wave: [3, 6, 9, 12]}
    aggregate: max
    compare: "<="
    threshold: 1
  - {id: reads, role: pass, metric: max_reads, where: {method: adaptive, correction: subspace}, aggregate: max, compare: "<=", threshold: 32}
  - {id: remapping-alone, role: report, metric: accuracy_loss, where: {method: adaptive, correction: none, wave: 12}}
  - {id: remapping-and-gain, role: report, metric: accuracy_loss, where: {method: adaptive, correction: global-gain, wave: 12}}
  - {id: correction-alone, role: report, metric: accuracy_loss, where: {method: none, correction: subspace, wave: 12}}
  - {id: floor, role: kill, metric: accuracy_loss, where: {method: adaptive, correction: subspace, wave: 12}, compare: ">", threshold: 3}
