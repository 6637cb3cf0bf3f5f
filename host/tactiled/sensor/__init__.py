"""From counts to pressure and touches. Arrays only."""
