"""The entry point for `python -m smviz`."""

from smviz.cli.main import main

if __name__ == "__main__":
    main(prog_name="smviz")
