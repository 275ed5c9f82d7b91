"""What `derive` must show before it gives a formula."""
