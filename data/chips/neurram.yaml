# Keys are the names of flags. `fewread chip FILE` shows each figure with its source, or as assumed.
about: Like the NeuRRAM chip, with 48 cores of resistive memory that can be read both ways (Wan et al., Nature 2022).

tiles: 48
tile: 256x128
encoding: pair
cell: rram
g-min: 1uS
g-max: 40uS
scaling: output

# The chip adds up an input's pulses before one conversion, so a product is one phase.
dac-bits: 4
adc-bits: 6
adc-gain-spread: 1%  # what is left once the ADCs are calibrated; the chip's public calibration files spread by 16%
noise: 1%
wire-ohms: 0

read-time: 3.9us
read-energy: 8.2nJ

# Programming error and day-one faults are far larger than a check can ignore, so the tile is read in full once.
# Devices relax in their first days. To check them after that, add commission-age: 2d and a later age.
baseline: commissioned

sources:
  tiles: {value: 48, from: Wan et al. 2022}
  tile: {value: 256x128, from: "Wan et al. 2022, at second hand"}
  encoding: {value: pair, from: "Wan et al. 2022, at second hand"}
  cell: {value: rram, from: AIHWKit 1.1's fit to this chip}
  g-min: {value: 1uS, from: Wan et al. 2022}
  g-max: {value: 40uS, from: Wan et al. 2022}
  dac-bits: {value: 4, from: "Wan et al. 2022, at second hand; the chip allows 1 to 8"}
  adc-bits: {value: 6, from: "Wan et al. 2022, at second hand"}
  read-time: {value: 3.9us, from: "Wan et al. 2022, at second hand, for 4-bit inputs"}
  read-energy: {value: 8.2nJ, from: "Wan et al. 2022, at second hand, for 4-bit inputs"}
