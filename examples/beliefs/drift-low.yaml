device: slow-devices.yaml
