"""`python -m evalsheet`, for when the command isn't on the path."""

from .cli import main

if __name__ == "__main__":
    main()
