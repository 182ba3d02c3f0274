"""The tables and sentences that the screens show about a study."""
