"""`python -m mfproofs` is the `mfproofs` command."""

from mfproofs.cli import main

if __name__ == "__main__":
    main(prog_name="mfproofs")
