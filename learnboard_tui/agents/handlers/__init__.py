"""What the hook does about each kind of event."""
