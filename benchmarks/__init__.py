"""Speed beside the peers (`make bench`), and the default optimiser's fronts (`make quality`)."""
