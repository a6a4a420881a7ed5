"""What the command line and the app need beyond the public interface."""
