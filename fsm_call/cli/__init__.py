"""The command line. Each command imports what it needs when it runs, so that the light ones start quickly."""
