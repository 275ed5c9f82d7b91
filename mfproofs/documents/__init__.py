"""Papers in LaTeX or Markdown, read into steps with their context."""
