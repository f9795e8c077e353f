"""What can be done to facts, behind `Facts`."""
