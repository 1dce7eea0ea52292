"""`python -m cfront`."""

from cfront.cli.main import main

if __name__ == "__main__":
    main()
