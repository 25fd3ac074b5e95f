"""JSON as text: an exact parser and writer, pointers, spellings and canonical profiles."""
