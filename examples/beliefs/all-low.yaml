high-rail: 80%
ir-drop: 80
device: slow-devices.yaml
