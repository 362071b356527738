"""Resolution of the user's settings against a policy's."""
