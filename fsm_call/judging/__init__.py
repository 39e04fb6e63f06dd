"""From checked proposals to a decision. Plain functions, with no model, file, clock or compiler."""
