"""`zpkg`, and what the cooker shares with it. No game imports any of this."""
