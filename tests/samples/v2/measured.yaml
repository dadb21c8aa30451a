id: measured
claim: The measured tiles are mapped.
clauses:
  - {id: good, role: pass, metric: f1, compare: ">=", threshold: 0.5}
  - {id: bad, role: kill, metric: f1, compare: "<", threshold: 0.2}
