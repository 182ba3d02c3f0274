"""What the screens share: state, background jobs, safe text and the server."""
