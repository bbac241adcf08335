"""The commands of ./dev, one module each, and the installer of their toolchain."""
