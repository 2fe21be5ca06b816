"""Does a model work in a climate that it never saw, and what does it lean on?"""
