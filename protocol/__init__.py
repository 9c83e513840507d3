"""The contract between variators, selectors and monitors, and the plumbing they share."""
