"""The engine for networks. Start at loop.py."""
