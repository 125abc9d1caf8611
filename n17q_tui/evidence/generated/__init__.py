"""Which files a program wrote, and whether that was expected."""
