"""The screens of the dashboard: widgets and layout only."""
