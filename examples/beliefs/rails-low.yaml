high-rail: 80%
