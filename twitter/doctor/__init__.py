"""The checks of `twite doctor`."""
