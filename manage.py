#!/usr/bin/env python
from survey.management import main

if __name__ == "__main__":
    main()
