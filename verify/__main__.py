"""`python -m verify`, for shells in which `verify` is a built-in."""

from verify.cli import main

if __name__ == "__main__":
    main()
