"""What other tools load to check a live service."""
