"""Quality indicators and significance tests."""
