"""Telling connected readers what has just changed. docs/streaming.md describes it."""
