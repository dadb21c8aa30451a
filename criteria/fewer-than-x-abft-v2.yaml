format: 1
id: fewer-than-x-abft-v2
supersedes: fewer-than-x-abft
claim: >-
  OMP needs at most half of X-ABFT's reads, or X-ABFT misses an F1 of 0.9, on 3 of 4 fault counts at both 1% and 2%
  noise. At 4%, X-ABFT always misses it.
replicates: "Yadav 2026, e4_xabft.yaml (published: PASS)"
study: {kind: table, methods: [omp, x-abft], faults: [1, 4, 16, 64], noise: [1%, 2%, 4%], weights: "normal:0.3"}
clauses:
  - id: halved
    role: pass
    note: This is the study's E4-CS-2x.
    in_every: [noise]
    all_of:
      - in_groups: [faults]
        at_least_groups: 3
        all_of:
          - {metric: f1, where: {method: omp, noise: [1%, 2%]}, compare: ">=", threshold: 0.9}
          - any_of:
              - {metric: f1, where: {method: x-abft, noise: [1%, 2%]}, compare: "<", threshold: 0.9}
              - all_of:
                  - {metric: reads, where: {method: omp, noise: [1%, 2%]}, relative_to: {method: x-abft}, match_on: [noise, faults], below_bar: as-is,
                     compare: "<=", threshold: 0.5}
                  - {metric: reads, where: {method: omp, noise: [1%, 2%]}, relative_to: {method: x-abft}, match_on: [noise, faults], below_bar: as-is,
                     bound: upper, compare: "<=", threshold: 0.6}
  - {id: fragile, role: pass, metric: f1, where: {method: x-abft, noise: 4%}, aggregate: max, compare: "<", threshold: 0.9}
  - id: cheaper
    role: kill
    in_any: [noise]
    all_of:
      - in_groups: [faults]
        at_least_groups: 2
        all_of:
          - {metric: f1, where: {method: x-abft, noise: [1%, 2%]}, compare: ">=", threshold: 0.9}
          - {metric: reads, where: {method: x-abft, noise: [1%, 2%]}, relative_to: {method: omp}, match_on: [noise, faults], below_bar: as-is,
             compare: "<", threshold: 1}
  - {id: floor, role: kill, metric: f1, where: {method: omp, noise: [1%, 2%]}, aggregate: min, compare: "<", threshold: 0.8}
