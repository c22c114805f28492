"""What makes a site its own, who may join it, and how its members find each other."""
