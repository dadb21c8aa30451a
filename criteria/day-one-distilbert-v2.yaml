format: 1
id: day-one-distilbert-v2
supersedes: day-one-distilbert
claim: >-
  On PCM pairs with 10% of cells stuck, from a map that counted reads located, DistilBERT on SST-2 ends day one within
  2 points of the fault-free chip.
study:
  kind: loop
  model: distilbert/distilbert-base-uncased-finetuned-sst-2-english
  task: text
  data: tasks/sst2-dev.tsv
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
  - {id: chip, role: pass, metric: score_loss_high, compare: "<=", threshold: 2}
  - {id: digital, role: report, metric: digital_loss}
