# Keys are the names of flags. `fewread chip FILE` shows each figure with its source, or as assumed.
about: Like ISAAC, a design with 16-bit weights in 2-bit cells and one input bit at a time (Shafiee et al., ISCA 2016).

# A tile is 128 x 128 weights, which is eight of the design's arrays.
tiles: 2016
tile: 128
encoding: offset
slices: 8
cell-bits: 2
slice-outputs: separate
g-min: 0.5uS
g-max: 500uS

forward-only: true
inputs: bit-serial
dac-bits: 16
# Every sum of levels has a code of its own. The design saves the ninth bit by storing some columns inverted.
adc-bits: 9
adc-range: 85
outputs-per-adc: 128
sample-and-hold: true
noise: 1%
wire-ohms: 0

read-time: 100ns
read-energy: 2.13nJ

sources:
  tile: {value: 128, from: Shafiee et al. 2016}
  encoding: {value: offset, from: Shafiee et al. 2016}
  slices: {value: 8, from: Shafiee et al. 2016}
  cell-bits: {value: 2, from: Shafiee et al. 2016}
  slice-outputs: {value: separate, from: Shafiee et al. 2016}
  g-min: {value: 0.5uS, from: CrossSim's configuration of ISAAC}
  g-max: {value: 500uS, from: CrossSim's configuration of ISAAC}
  forward-only: {value: true, from: "assumed: no transposed reads were reported"}
  inputs: {value: bit-serial, from: Shafiee et al. 2016}
  dac-bits: {value: 16, from: Shafiee et al. 2016}
  adc-bits: {value: 9, from: CrossSim's configuration of ISAAC}
  adc-range: {value: 85, from: worked out from those 9 bits}
  outputs-per-adc: {value: 128, from: Shafiee et al. 2016}
  read-time: {value: 100ns, from: Shafiee et al. 2016}
  read-energy: {value: 2.13nJ, from: "1,024 ADC and DAC operations at the hwcomponents library's figures for ISAAC"}
