"""From a device, file or stream to transmissions."""
