"""What every floor shares: checks, array types, files, progress and wording."""
