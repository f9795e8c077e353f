"""What every part needs: files, folders, git, settings, and trust in a cloned repository."""
