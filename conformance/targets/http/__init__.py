"""`http://` and `https://`: a deployed endpoint, to which each document is posted."""
