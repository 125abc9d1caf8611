"""Tests as structure. Each language is lowered to terms, and one walker works out what each test checks."""
