format: 1
id: rivals
claim: >-
  On the bundled tiles at 2% and 4% noise, with 1, 16 and 64 faults and each method tuned to F1 0.9, adaptive needs fewer
  reads in every case than LASSO, approximate message passing and adaptive bisection, even with their reads of the noise left out.
study: {kind: table, methods: [lasso, amp, bisection, bayes, adaptive], faults: [1, 16, 64], noise: [2%, 4%], instances: 120}
clauses:
  - {id: ratio, role: pass, metric: reads, where: {method: [lasso, amp, bisection]}, relative_to: {method: adaptive},
     match_on: [noise, faults], below_bar: infinite, aggregate: min, compare: ">", threshold: 1}
  - {id: floor, role: kill, metric: f1, where: {method: adaptive}, aggregate: min, compare: "<", threshold: 0.85}
