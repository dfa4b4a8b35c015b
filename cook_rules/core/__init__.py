"""What every stage shares: errors, options, settings, and the data that importers hand to cookers."""
