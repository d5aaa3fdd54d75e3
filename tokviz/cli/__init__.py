import sys
def main():
    from . import lab
    return lab.run(sys.argv[2:])
