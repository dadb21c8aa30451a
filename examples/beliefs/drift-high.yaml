device: fast-devices.yaml
