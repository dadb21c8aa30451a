format: 1
id: year-resnet18-v2
supersedes: year-resnet18
claim: >-
  After a year of drift on PCM pairs, with faults reaching 0.3% and monthly checks of at most 32 reads, ResNet-18 is
  within 2 points of the new chip's accuracy.
study:
  kind: loop
  model: timm/resnet18.a1_in1k
  task: images
  data: tasks/images.zip
  cell: pcm
  scaling: output
  encoding: pair
  programming: feedback
  chips: 3
  fault-rate: 0.3%
  accuracy-every: 12
  methods: [none, oracle, full-readout, bayes]
  reads: [14]
  corrections: [subspace]
  repairs: [partner+patch+rebalance]
clauses:
  - {id: score, role: pass, metric: score_loss_high, where: {method: bayes, wave: 12}, compare: "<=", threshold: 2}
  - {id: reads, role: pass, metric: reads, where: {method: bayes}, aggregate: max, compare: "<=", threshold: 32}
  - {id: beside-full-readout, role: report, metric: score, where: {method: bayes, wave: 12}, minus: {method: full-readout}, match_on: [wave]}
