format: 1
id: second-direction-v2
supersedes: second-direction
claim: >-
  For 3 of 5 fault counts, at both 1% and 2% noise, OMP with transposed reads reaches an F1 of 0.9 in at most 0.7 of
  the reads of forward-only OMP.
replicates: "Yadav 2026, b_claims.yaml (published: KILL)"
study: {kind: table, methods: [omp, omp-forward], faults: [1, 2, 4, 8, 16], noise: [1%, 2%], weights: "normal:0.3"}
clauses:
  - id: fewer
    role: pass
    note: This is the study's C1, on tiles of 256 alone. Designs are chosen with the margin of its b_c1b.yaml.
    in_groups: [faults]
    at_least_groups: 3
    all_of:
      - {metric: f1, where: {method: omp}, aggregate: min, compare: ">=", threshold: 0.9}
      - {metric: reads, where: {method: omp}, relative_to: {method: omp-forward}, match_on: [noise, faults], below_bar: as-is,
         aggregate: max, compare: "<=", threshold: 0.7}
      - {metric: reads, where: {method: omp}, relative_to: {method: omp-forward}, match_on: [noise, faults], below_bar: as-is,
         aggregate: max, bound: upper, compare: "<=", threshold: 0.8}
  - id: never
    role: kill
    note: No fault count meets all three conditions.
    in_every: [faults]
    any_of:
      - {metric: f1, where: {method: omp}, aggregate: min, compare: "<", threshold: 0.9}
      - {metric: reads, where: {method: omp}, relative_to: {method: omp-forward}, match_on: [noise, faults], below_bar: as-is,
         aggregate: max, compare: ">", threshold: 0.7}
      - {metric: reads, where: {method: omp}, relative_to: {method: omp-forward}, match_on: [noise, faults], below_bar: as-is,
         aggregate: max, bound: upper, compare: ">", threshold: 0.8}
