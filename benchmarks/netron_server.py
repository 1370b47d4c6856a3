"""Netron's own command, since its package cannot be run with `python -m`."""

import netron

if __name__ == "__main__":
    netron.main()
