high-rail: 120%
ir-drop: 120
device: fast-devices.yaml
