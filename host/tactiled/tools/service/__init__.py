"""Sets the daemon up under systemd."""
