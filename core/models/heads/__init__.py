"""Small networks over a frozen encoder's token states: Stappen, Brunn & Schuller (2020)."""
