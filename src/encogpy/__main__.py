"""``python -m encogpy``."""

from encogpy.cli import main

raise SystemExit(main())
