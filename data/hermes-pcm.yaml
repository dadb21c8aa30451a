# One phase-change device of IBM's HERMES chip (Le Gallo et al., Nature Electronics 2023), with the constants of
# AIHWKit 1.1's HermesNoiseModel for one device a sign. A file given to --device needs only the entries that differ.
# r is a conductance over the reference, t the age, and z a standard normal draw. A polynomial is c0 + c1 r + c2 r^2 ...
# A fit with a knee is clip(offset + slope ln r, low, high) below it, and the polynomial `above` from there up.
law: hermes

conductance:
  g_min: 0 uS
  g_max: 10.35 uS
  reference: 10.35 uS  # the largest that was measured; a higher target has the errors of this one

# g0 = max(0, target + polynomial(r) z)
programming_error: {c0: 0.15781817 uS, c1: 2.32443916 uS, c2: -2.16310839 uS, c3: 0.68841818 uS}

# g(t) = g0 (1 + t / first_read)^-nu, with nu = |mean + spread z| drawn once for each device, from its target's r.
drift:
  first_read: 200 s
  mean:
    knee: 0.0945
    below: {offset: -0.0182, slope: -0.0387, low: 0.072, high: 0.13}
    above: {c0: 0.0736, c1: -0.0126, c2: -0.0436, c3: 0}
  spread:
    knee: 0.3039
    below: {offset: -0.0023, slope: -0.012, low: 0.0124, high: 0.04}
    above: {c0: 0.0104, c1: 0.0116, c2: -0.0165, c3: 0}

# A standard deviation of g(t) Q sqrt(ln((t + first_read + read_time) / (2 read_time))), with Q from the r of g0.
flicker_noise:
  read_time: 512 ns
  knee: 0.1591
  below: {offset: 0.0038, slope: -0.0078, low: 0.0179, high: 0.04}
  above: {c0: 0.0088, c1: 0.0768, c2: -0.1352, c3: 0.0664}

# For --scenario temperature. These are assumed, not measured.
temperature:
  activation_energy: 0.5 eV
  reference: 300 K
  operating: 330 K
  rise: 20 K      # of the warmest cell over the coolest
  gain: 0.001 /K  # of a cell's value
