"""What the commands that compute take and print."""
