# The built-in mean drift exponent, times 0.8.
drift:
  mean: {offset: 0.01952, slope: -0.0124, low: 0.0392, high: 0.08}
