"""Papers as folders of checks, and the runner that carries them out."""
