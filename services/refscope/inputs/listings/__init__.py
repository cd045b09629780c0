"""OpenGrok's listings, in every form in which people copy and save them."""
