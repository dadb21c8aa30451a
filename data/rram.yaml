# Resistive memory as measured on the NeuRRAM chip (Wan et al., Nature 2022), with the constants of AIHWKit 1.1's
# ReRamWan2022NoiseModel. A file given to --device needs only the entries that differ.
law: rram

conductance:
  g_min: 1 uS
  g_max: 40 uS
  reference: 40 uS  # the largest that was measured; a higher target has the errors of this one

# g(t) = max(0, target + spread z), where spread = c0 + c1 r + ... + c4 r^4 and r is the target over the reference.
# The first spread is the programming error, and its growth is relaxation. Between two times the variance is linear in
# ln t. After the third it is assumed to stay as it is.
spread:
  first: {time: 1 s, c0: 0.348 uS, c1: 16.03 uS, c2: -43.853 uS, c3: 45.393 uS, c4: -16.815 uS}
  second: {time: 1 d, c0: 0.701 uS, c1: 22.086 uS, c2: -50.773 uS, c3: 47.095 uS, c4: -16.458 uS}
  third: {time: 2 d, c0: 0.782 uS, c1: 20.274 uS, c2: -43.507 uS, c3: 37.062 uS, c4: -11.934 uS}

# With 0, z is normal, as in AIHWKit. A larger h keeps its variance and lengthens its tails, by Tukey's transform
# z exp(h z^2 / 2). At 0.1, one device in 380 lies beyond four standard deviations, and not one in 16,000.
tails: 0
