"""Paying for evaluations: in parallel, once each, and on the record."""
