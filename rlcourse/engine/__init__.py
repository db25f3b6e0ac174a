"""What runs the learner's code. Start at plan.py."""
