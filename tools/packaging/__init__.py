"""Builds the wheel: the build backend, and the step that bundles libraries and licenses."""
