# The built-in mean drift exponent, times 1.2.
drift:
  mean: {offset: 0.02928, slope: -0.0186, low: 0.0588, high: 0.12}
