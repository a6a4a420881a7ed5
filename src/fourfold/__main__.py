import sys

from fourfold.cli import program

sys.exit(program())
