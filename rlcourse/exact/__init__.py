"""The exact answers that learning is held against. Start at solver.py."""
