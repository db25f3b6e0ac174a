"""Looking into the learner's code."""
