"""Small random programs that must behave under hpcprof as they do alone.

generator.py makes a program from a seed, out of the C functions in blocks/. runner.py builds and
runs it. To add a behaviour, write a block, and list it in generator.py with what it needs.
"""
