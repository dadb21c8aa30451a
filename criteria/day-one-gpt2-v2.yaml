format: 1
id: day-one-gpt2-v2
supersedes: day-one-gpt2
claim: >-
  On PCM pairs, from a map that counted reads located and with at most 256 patches a tile, GPT-2 ends day one within
  3% of the fault-free chip's perplexity at 1% stuck cells, and within 6% at 5%.
study:
  kind: loop
  model: openai-community/gpt2
  task: language
  data: tasks/wikitext-2-test.txt
  samples: 8
  cell: pcm
  scaling: output
  encoding: pair
  programming: feedback
  chips: 3
  waves: [0]
  methods: [bayes]
  repairs: [partner+patch+rebalance]
  initial-density: [1%, 5%, 10%]
  patches: [0, 256]
clauses:
  - {id: one, role: pass, metric: score_loss_share_high, where: {patch_limit: 256, initial_density: 1%}, compare: "<=", threshold: 0.03}
  - {id: five, role: pass, metric: score_loss_share_high, where: {patch_limit: 256, initial_density: 5%}, compare: "<=", threshold: 0.06}
  - {id: ten, role: report, metric: score_loss_share, where: {patch_limit: 256, initial_density: 10%}}
  - {id: no-patches, role: report, metric: score_loss_share, where: {patch_limit: 0}, aggregate: max}
