"""One adapter per agent client, between its hook payloads and the events in `base`."""
