"""One table of words and rules for each language. To add one, write its module and name it in `CODES`."""

CODES = ("en", "de", "es", "fr")
