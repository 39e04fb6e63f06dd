"""From definitions to token tables: functions, schema, regex, DFA, tokens. `sets.py` puts the stages together."""
