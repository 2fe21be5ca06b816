"""What each page shows, one module a page or a family of its views."""
