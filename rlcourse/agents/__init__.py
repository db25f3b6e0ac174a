"""Trained agents, and their files."""
