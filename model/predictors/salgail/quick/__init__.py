"""The quick preset: small agents that remember, and see through weights learned from photos."""
