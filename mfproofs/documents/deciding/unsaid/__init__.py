"""What authors leave unsaid: the conventions by which a term is read as another, or a standard law is assumed."""
