"""All of Qt: draws a snapshot and sends back what the pilot did."""
