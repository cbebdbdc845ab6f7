"""The corpus generator, synthetic radio, trainers and evaluation."""
