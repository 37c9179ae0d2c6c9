"""The features through every interface, at three sizes."""
