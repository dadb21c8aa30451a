format: 1
id: presets-v2
supersedes: presets
claim: >-
  On each of the three presets, with 16 faults a tile and a target F1 of 0.85, bayes takes fewer phases, less time and less
  energy for a check than a full readout.
study: {kind: budget, chip: [hermes, neurram, isaac], methods: [bayes, full-readout], faults: [16], target-f1: 0.85, max-instances: 240}
clauses:
  - {id: phases, role: pass, metric: phases, where: {method: [bayes, bayes-forward]}, relative_to: {method: full-readout},
     match_on: [chip], aggregate: max, compare: "<", threshold: 1}
  - {id: time, role: pass, metric: tile_seconds, where: {method: [bayes, bayes-forward]}, relative_to: {method: full-readout},
     match_on: [chip], aggregate: max, compare: "<", threshold: 1}
  - {id: energy, role: pass, metric: chip_joules, where: {method: [bayes, bayes-forward]}, relative_to: {method: full-readout},
     match_on: [chip], aggregate: max, compare: "<", threshold: 1}
