"""The programs behind the Makefile's book targets. They are not part of the library."""
