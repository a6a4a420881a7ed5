"""What is said of samples that are not one set of labelled cases."""
