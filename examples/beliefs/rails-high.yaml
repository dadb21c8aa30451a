high-rail: 120%
