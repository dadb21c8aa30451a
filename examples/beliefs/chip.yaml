# The chip of the claim wrong-belief. The files beside it are beliefs about it, and the devices that those name.
encoding: pair
cell: pcm
flicker-noise: true
age: 1y
dac-bits: 8
adc-bits: 8
ir-drop: 100
noise: 2%
