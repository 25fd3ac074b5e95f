"""Cases from a schema: the boundary sweep, random documents and shrinking."""
