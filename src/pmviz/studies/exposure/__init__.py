"""Who breathes how much: by place, by day, by month and over the years."""
