"""What spans the memories. Looking writes nothing, and a broken memory is named, never raised."""
