"""What a shared server adds: the team, and the prediction API."""
