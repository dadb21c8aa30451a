format: 1
id: fewer-than-hybrid-2x-v2
supersedes: fewer-than-hybrid-2x
claim: >-
  OMP, in both directions and forward only, needs at most half the reads of the Wei-Roth hybrid on 3 of 4 fault
  counts, at both 1% and 2% noise.
replicates: "Yadav 2026, b_vs_prior.yaml (published: PASS)"
study: {kind: table, methods: [omp, omp-forward, wei-roth], faults: [1, 4, 16, 64], noise: [1%, 2%], weights: "normal:0.3"}
clauses:
  - id: both-ways
    role: pass
    note: This is the study's H8-CS-2x.
    in_every: [noise]
    all_of:
      - in_groups: [faults]
        at_least_groups: 3
        all_of:
          - {metric: f1, where: {method: omp}, compare: ">=", threshold: 0.9}
          - any_of:
              - {metric: f1, where: {method: wei-roth}, compare: "<", threshold: 0.9}
              - all_of:
                  - {metric: reads, where: {method: omp}, relative_to: {method: wei-roth}, match_on: [noise, faults], below_bar: as-is,
                     compare: "<=", threshold: 0.5}
                  - {metric: reads, where: {method: omp}, relative_to: {method: wei-roth}, match_on: [noise, faults], below_bar: as-is,
                     bound: upper, compare: "<=", threshold: 0.6}
  - id: forward-only
    role: pass
    note: This is the study's H8-CSF-2x.
    in_every: [noise]
    all_of:
      - in_groups: [faults]
        at_least_groups: 3
        all_of:
          - {metric: f1, where: {method: omp-forward}, compare: ">=", threshold: 0.9}
          - any_of:
              - {metric: f1, where: {method: wei-roth}, compare: "<", threshold: 0.9}
              - all_of:
                  - {metric: reads, where: {method: omp-forward}, relative_to: {method: wei-roth}, match_on: [noise, faults], below_bar: as-is,
                     compare: "<=", threshold: 0.5}
                  - {metric: reads, where: {method: omp-forward}, relative_to: {method: wei-roth}, match_on: [noise, faults], below_bar: as-is,
                     bound: upper, compare: "<=", threshold: 0.6}
  - {id: no-fewer, role: kill, metric: reads, where: {method: omp}, relative_to: {method: wei-roth}, match_on: [noise, faults], below_bar: as-is,
     aggregate: median, compare: ">=", threshold: 1}
  - {id: floor, role: kill, metric: f1, where: {method: omp}, aggregate: min, compare: "<", threshold: 0.8}
