"""The checks of the lessons' exercises. Each expected answer is worked out when the check runs."""
