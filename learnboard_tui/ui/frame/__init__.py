"""What surrounds the panes, and who carries out a key."""
