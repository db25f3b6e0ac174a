"""Whole loops: the learner steps the environment, and yields their Q after each step."""
