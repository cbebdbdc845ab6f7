"""Synthetic radio: voices and a VHF channel, for training and for scenarios."""
