format: 1
id: year-gpt2-v2
supersedes: year-gpt2
claim: >-
  After a year of drift on PCM pairs, with faults reaching 0.3% and monthly checks of at most 32 reads, GPT-2 is
  within 5% of the new chip's perplexity.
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
  fault-rate: 0.3%
  accuracy-every: 12
  methods: [none, oracle, full-readout, bayes]
  reads: [14]
  corrections: [subspace]
  repairs: [partner+patch+rebalance]
clauses:
  - {id: score, role: pass, metric: score_loss_share_high, where: {method: bayes, wave: 12}, compare: "<=", threshold: 0.05}
  - {id: reads, role: pass, metric: reads, where: {method: bayes}, aggregate: max, compare: "<=", threshold: 32}
  - {id: beside-full-readout, role: report, metric: score, where: {method: bayes, wave: 12}, minus: {method: full-readout}, match_on: [wave]}
