"""What the bundle's salscope.exe runs."""

from salscope.app.cli.main import main

main()
