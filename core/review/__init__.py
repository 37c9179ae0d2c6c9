"""Doubt flags, queues, decisions and agreement."""
