"""`diff`: is every document that one schema accepts accepted by another, and what changed?"""
