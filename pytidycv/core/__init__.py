"""What every layer shares: errors, checks, the column table, display and R's random stream."""
