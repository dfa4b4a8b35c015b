"""Speed, memory and quality targets, each measured beside a peer in the same run."""
