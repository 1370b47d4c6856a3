"""Graph formats: the bytes of a file or a record in, a `Model` out."""
