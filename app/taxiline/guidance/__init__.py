"""From commands to a clearance, a route and alerts. Pure: no clock, thread or file."""
