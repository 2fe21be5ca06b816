"""Every sentence about a result: findings, methods and caveats, and how numbers are said."""
