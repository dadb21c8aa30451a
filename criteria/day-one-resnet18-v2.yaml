format: 1
id: day-one-resnet18-v2
supersedes: day-one-resnet18
claim: >-
  On PCM pairs with 10% of cells stuck, from a map that counted reads located, ResNet-18 ends day one within 6 points
  of the fault-free chip and 11 of the digital model.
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
  waves: [0]
  methods: [bayes]
  repairs: [partner+patch+rebalance]
  initial-density: 10%
clauses:
  - {id: chip, role: pass, metric: score_loss_high, compare: "<=", threshold: 6}
  - {id: digital, role: pass, metric: digital_loss_high, compare: "<=", threshold: 11}
