"""What a browser asks for: each module has some pages, and the forms on them."""
