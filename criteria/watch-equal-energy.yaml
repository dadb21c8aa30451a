format: 1
id: watch-equal-energy
claim: >-
  On ideal tiles of trained weights, with 13.4 nJ a read and 10 pJ an operation of the controller, hourly checks by watch
  leave at most half as many faults live as adaptive or full readout do on at least as much power.
study:
  kind: loop
  tiles: 12
  fault-rate: 0.27%
  years: 0.25
  methods: [watch, adaptive, full-readout]
  check-interval: [1h, 15h]
  read-energy: 13.4nJ
  operation-energy: 10pJ
clauses:
  - id: power-adaptive
    role: pass
    metric: chip_watts
    where: {method: watch, interval_seconds: 1h, age_seconds: {">=": 7884000}}
    relative_to: {method: adaptive, interval_seconds: 15h, age_seconds: {">=": 7884000}}
    match_on: [noise]
    aggregate: max
    compare: "<="
    threshold: 1
  - id: live-adaptive
    role: pass
    metric: faults_live
    where: {method: watch, interval_seconds: 1h, age_seconds: {">=": 7884000}}
    relative_to: {method: adaptive, interval_seconds: 15h, age_seconds: {">=": 7884000}}
    match_on: [noise]
    aggregate: max
    compare: "<="
    threshold: 0.5
  - id: power-full-readout
    role: pass
    metric: chip_watts
    where: {method: watch, interval_seconds: 1h, age_seconds: {">=": 7884000}}
    relative_to: {method: full-readout, interval_seconds: 15h, age_seconds: {">=": 7884000}}
    match_on: [noise]
    aggregate: max
    compare: "<="
    threshold: 1
  - id: live-full-readout
    role: pass
    metric: faults_live
    where: {method: watch, interval_seconds: 1h, age_seconds: {">=": 7884000}}
    relative_to: {method: full-readout, interval_seconds: 15h, age_seconds: {">=": 7884000}}
    match_on: [noise]
    aggregate: max
    compare: "<="
    threshold: 0.5
