"""Trains with known answers."""

from ttref.gallery.functions import exponential, ones, polynomial, random, sine, step

__all__ = ["exponential", "ones", "polynomial", "random", "sine", "step"]
