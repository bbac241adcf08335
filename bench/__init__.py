"""`./dev bench`: times drumlin and its peers. README.md in this directory describes the method."""
