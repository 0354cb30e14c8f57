"""The release number, printed beside every score."""

VERSION = "3.0.0"
