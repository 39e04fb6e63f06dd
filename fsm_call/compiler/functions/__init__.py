"""Every definition format in, one validated `FunctionSet` out."""
