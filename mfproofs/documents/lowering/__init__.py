"""Writing a step in the claim language, with stand-ins for the forms that the language lacks."""
