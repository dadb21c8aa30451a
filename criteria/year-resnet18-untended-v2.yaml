format: 1
id: year-resnet18-untended-v2
supersedes: year-resnet18-untended
claim: >-
  With no repair and no correction, the same year takes ResNet-18 further than 2 points from the new chip's accuracy.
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
  methods: [none]
clauses:
  - {id: score, role: pass, metric: score_loss_low, where: {wave: 12}, compare: ">", threshold: 2}
