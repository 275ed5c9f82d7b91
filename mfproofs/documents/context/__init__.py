"""The statements of a document, what the prose says of them, and which of them a step may rest on."""
