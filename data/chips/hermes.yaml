# Keys are the names of flags. `fewread chip FILE` shows each figure with its source, or as assumed.
about: Like IBM's HERMES chip, with 64 cores of phase-change memory (Le Gallo et al., Nature Electronics 2023).

tiles: 64
tile: 256
encoding: pair
devices-per-cell: 2
cell: hermes
flicker-noise: true
scaling: output

forward-only: true
dac-bits: 8
adc-bits: 8
adc-gain-spread: 1%  # what is left once the ADCs are calibrated
noise: 1%
wire-ohms: 0

# One phase serves both signs. The chip's more precise mode takes four, in 520 ns and 52.9 nJ.
read-time: 133ns
read-energy: 13.4nJ

# Programming error and day-one faults are far larger than a check can ignore, so the tile is read in full once.
baseline: commissioned
# The 1/f noise of a healthy cell with a large weight can move it nearly this far from one check to the next.
visible: 0.25

sources:
  tiles: {value: 64, from: Le Gallo et al. 2023}
  tile: {value: 256, from: Le Gallo et al. 2023}
  encoding: {value: pair, from: "Le Gallo et al. 2023, at second hand"}
  devices-per-cell: {value: 2, from: "Le Gallo et al. 2023, at second hand"}
  cell: {value: hermes, from: "AIHWKit 1.1's fit to this chip, for one device"}
  flicker-noise: {value: true, from: AIHWKit 1.1's fit to this chip}
  forward-only: {value: true, from: "assumed: no transposed reads were reported"}
  dac-bits: {value: 8, from: "Le Gallo et al. 2023, at second hand"}
  adc-bits: {value: 8, from: "Le Gallo et al. 2023, at second hand"}
  read-time: {value: 133ns, from: Le Gallo et al. 2023}
  read-energy: {value: 13.4nJ, from: worked out from Le Gallo et al. 2023}
