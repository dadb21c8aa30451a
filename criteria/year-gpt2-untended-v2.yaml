format: 1
id: year-gpt2-untended-v2
supersedes: year-gpt2-untended
claim: >-
  With no repair and no correction, the same year takes GPT-2 further than 5% from the new chip's perplexity.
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
  methods: [none]
clauses:
  - {id: score, role: pass, metric: score_loss_share, where: {wave: 12}, compare: ">", threshold: 0.05}
