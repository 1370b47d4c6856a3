"""`python -m mindinsight` is the `mindinsight` command."""

from mindinsight.cli import main

if __name__ == "__main__":
    main()
