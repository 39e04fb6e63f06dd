"""JSON Schema to regex tree.

`reader` turns keywords into `shapes`: sets of values, one JSON type each, which can be intersected
and subtracted exactly. `calls` and its helpers then spell the shapes as regexes.
"""
