"""What some designs need before their estimates, and add to the findings after."""
