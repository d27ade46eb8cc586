"""The rule table: phrase pairs extracted from word links, counted and scored."""
