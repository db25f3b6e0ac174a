"""The engine for tables. Start at loop.py."""
